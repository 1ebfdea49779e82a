#include <gradus/core/internal/check.h>
#include <gradus/core/internal/log.h>
#include <gradus/kernels/cuda/runtime/memory.h>

#include <algorithm>
#include <cstdlib>

namespace gradus::kernels::cuda {
namespace {

using detail::BlockCache;

class DeviceStorage final : public detail::Storage {
 public:
  DeviceStorage(BlockCache& cache, BlockCache::Block block, size_t bytes, Device device)
      : Storage(block.data, bytes, device), cache_(cache), block_(block) {}
  ~DeviceStorage() override { cache_.give_back(block_); }

 private:
  BlockCache& cache_;
  BlockCache::Block block_;
};

// compute-sanitizer sees a tensor's true life and size only with the cache off.
bool reuses_memory() { return detail::kReuseMemory && std::getenv("GRADUS_CUDA_NO_CACHE") == nullptr; }

double in_mib(auto bytes) { return static_cast<double>(bytes) / (1 << 20); }

}  // namespace

DeviceMemory::DeviceMemory(const Stream& stream) : stream_(stream), cache_(*this, reuses_memory()) {}

detail::Ref<detail::Storage> DeviceMemory::storage(size_t bytes) {
  const BlockCache::Block block = cache_.take(std::max<size_t>(bytes, 1));
  if (block.data == nullptr) fail_to_allocate(bytes);
  auto storage = detail::Ref<detail::Storage>::make<DeviceStorage>(cache_, block, bytes, stream_.device());
  if (detail::poisons_new_memory())
    check(cudaMemsetAsync(block.data, 0xFF, bytes, stream_.use()), "cudaMemsetAsync");
  return storage;
}

void* DeviceMemory::allocate(size_t bytes) {
  stream_.use();
  void* data = nullptr;
  const cudaError_t status = cudaMalloc(&data, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();  // clears it: the cache tries again
    return nullptr;
  }
  check(status, "cudaMalloc");
  return data;
}

void DeviceMemory::free(BlockCache::Block block) noexcept {
  try {
    stream_.wait();  // queued kernels may still use the block
    check(cudaFree(block.data), "cudaFree");
  } catch (const Error& error) {
    // Only a GPU that has failed for good, or is shut down, gets here. The next call reports that.
    detail::log_debug(error.what());
  }
}

void DeviceMemory::fail_to_allocate(size_t bytes) {
  size_t free = 0;
  size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  detail::fail(
      "out of memory: cannot allocate {:.1f} MiB on {}, which has {:.1f} of {:.1f} MiB free while Gradus "
      "uses {:.1f} MiB. Try a smaller batch",
      in_mib(bytes), stream_.device(), in_mib(free), in_mib(total), in_mib(cache_.stats().allocated_bytes));
}

}  // namespace gradus::kernels::cuda
