#include <gradus/core/internal/check.h>
#include <gradus/distributed/internal/nccl.h>
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/libraries/loading.h>
#include <gradus/kernels/cuda/runtime/devices.h>

#include <nccl.h>

#include <algorithm>

namespace gradus::detail {
namespace {

namespace cuda = kernels::cuda;

// The functions of NCCL that Gradus calls.
struct Nccl {
  decltype(cuda::function_source) find = cuda::function_source;
  std::string soname = "libnccl.so." + std::to_string(NCCL_MAJOR);
  GRADUS_LIBRARY_FUNCTION(ncclAllGather);
  GRADUS_LIBRARY_FUNCTION(ncclAllReduce);
  GRADUS_LIBRARY_FUNCTION(ncclBroadcast);
  GRADUS_LIBRARY_FUNCTION(ncclCommDestroy);
  GRADUS_LIBRARY_FUNCTION(ncclCommGetAsyncError);
  GRADUS_LIBRARY_FUNCTION(ncclCommInitRank);
  GRADUS_LIBRARY_FUNCTION(ncclGetErrorString);
  GRADUS_LIBRARY_FUNCTION(ncclGetUniqueId);
};

ncclDataType_t type_of(DType dtype) {
  return dtype == DType::Float32 ? ncclFloat32 : dtype == DType::Float64 ? ncclFloat64 : ncclInt64;
}

ncclRedOp_t op_of(ReduceOp op) {
  return op == ReduceOp::Sum       ? ncclSum
         : op == ReduceOp::Product ? ncclProd
         : op == ReduceOp::Min     ? ncclMin
                                   : ncclMax;
}

// Transfers have a stream of their own, so that they overlap with the kernels of backward. Events order
// the two streams, and the host waits for neither.
class NcclCarrier final : public Carrier {
 public:
  NcclCarrier(Device device, mpi::Communicator& world)
      : gpu_(static_cast<cuda::CudaBackend&>(cuda::backend_of(device)).gpu()), transfers_(device) {
    cuda::check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "cudaEventCreateWithFlags");
    ncclUniqueId id{};
    if (world.rank() == 0) check(nccl_.ncclGetUniqueId(&id), "ncclGetUniqueId");
    id = world.exchange(id)[0];
    transfers_.use();  // a communicator belongs to the GPU that is current
    check(
        nccl_.ncclCommInitRank(&handle_, static_cast<int>(world.size()), id, static_cast<int>(world.rank())),
        "ncclCommInitRank");
  }

  // After a failure, transfers may be waiting for good, and so would this.
  ~NcclCarrier() override {
    if (!mpi::is_abandoned()) nccl_.ncclCommDestroy(handle_);
  }

  void all_reduce(const Array& values, ReduceOp op) override {
    check(nccl_.ncclAllReduce(values.data(), values.data(), static_cast<size_t>(values.numel()),
                              type_of(values.dtype()), op_of(op), handle_, stream_for({values})),
          "ncclAllReduce");
  }

  void broadcast(const Array& values, int64_t source) override {
    check(nccl_.ncclBroadcast(values.data(), values.data(), static_cast<size_t>(bytes_of(values)), ncclUint8,
                              static_cast<int>(source), handle_, stream_for({values})),
          "ncclBroadcast");
  }

  void all_gather(const Array& own, const Array& all) override {
    check(nccl_.ncclAllGather(own.data(), all.data(), static_cast<size_t>(bytes_of(own)), ncclUint8, handle_,
                              stream_for({own, all})),
          "ncclAllGather");
  }

  void finish() override {
    if (in_use_.empty()) return;
    ncclResult_t state = ncclSuccess;
    check(nccl_.ncclCommGetAsyncError(handle_, &state), "ncclCommGetAsyncError");
    check(state, "an earlier transfer");
    order(transfers_.use(), gpu_.stream());
    in_use_.clear();  // whoever gets this memory next is queued behind that event
  }

 private:
  void check(ncclResult_t status, const char* call) const {
    if (status == ncclSuccess) return;
    mpi::abandon();
    fail("distributed: {} failed: {}. NCCL_DEBUG=WARN in the environment tells more", call,
         nccl_.ncclGetErrorString(status));
  }

  // What `second` is given from now on runs after all that `first` has now. A wait holds on to the
  // event as it was, so one event serves for all.
  void order(cudaStream_t first, cudaStream_t second) const {
    cuda::check(cudaEventRecord(event_, first), "cudaEventRecord");
    cuda::check(cudaStreamWaitEvent(second, event_, cudaEventWaitDefault), "cudaStreamWaitEvent");
  }

  cudaStream_t stream_for(std::initializer_list<Array> arrays) {
    in_use_.insert(in_use_.end(), arrays);
    order(gpu_.stream(), transfers_.use());
    return transfers_.use();
  }

  Nccl nccl_;
  cuda::Gpu& gpu_;
  cuda::Stream transfers_;
  cudaEvent_t event_ = nullptr;
  ncclComm_t handle_ = nullptr;
  std::vector<Array> in_use_;
};

}  // namespace

std::unique_ptr<Carrier> connect_nccl(Device gpu, mpi::Communicator& world, mpi::Communicator& host) {
  // CUDA_VISIBLE_DEVICES may give two GPUs one index, but not one address on the bus.
  std::array<char, 32> address{};
  cuda::check(cudaDeviceGetPCIBusId(address.data(), address.size(), gpu.index()), "cudaDeviceGetPCIBusId");
  const auto users = std::ranges::count(host.exchange(address), address);
  if (std::ranges::max(world.exchange(users)) > 1) return nullptr;
  return std::make_unique<NcclCarrier>(gpu, world);
}

}  // namespace gradus::detail
