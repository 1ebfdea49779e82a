// The emulator must catch the faults that it is there for.
#include "emulator/device.h"
// The kernels' headers need the one above.
#include <gradus/core/cuda.h>
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>

#include "cuda/emulated/scoped_settings.h"
#include "support/testing.h"

namespace gradus::kernels::cuda {
namespace {

constexpr int kThreads = 64;

// Each thread reads what the one `distance` further on has written.
__global__ void read_neighbour(int distance, bool waits, float* out) {
  float* const shared = shared_memory<float>();
  shared[threadIdx.x] = 1;
  if (waits) __syncthreads();
  out[threadIdx.x] = shared[std::clamp(static_cast<int>(threadIdx.x) + distance, 0, kThreads - 1)];
}

__global__ void wait_in_some(unsigned threads) {
  if (threadIdx.x < threads) __syncthreads();
}

__global__ void shuffle_in_some(unsigned threads) {
  if (threadIdx.x < threads) __shfl_xor_sync(0xFFFFFFFFU, 0, 1);
}

const Gpu& gpu() { return static_cast<CudaBackend&>(backend(Device::cuda())).gpu(); }

bool reads_right(int distance, bool waits, bool reversed) {
  const testing::ScopedSettings scope({.reversed = reversed});
  const Tensor out = gradus::empty({kThreads}, {.device = Device::cuda()});
  launch(gpu(), read_neighbour, {1, kThreads, kThreads * sizeof(float)}, distance, waits,
         detail::array_of(out).data<float>());
  return sum(out).item<float>() == kThreads;
}

void run(void (*kernel)(unsigned), unsigned threads) {
  launch(gpu(), kernel, {1, kThreads}, threads);
  gradus::cuda::synchronize();
}

}  // namespace

TEST_CASE("a missing barrier shows in one of the two orders") {
  for (const int distance : {-1, 1}) {
    CHECK(reads_right(distance, true, false));
    CHECK(reads_right(distance, true, true));
    CHECK(reads_right(distance, false, false) != reads_right(distance, false, true));
  }
}

TEST_CASE("barriers and shuffles that some threads miss are reported") {
  CHECK_ERROR(run(wait_in_some, 32), "the warps of a block do not reach the same barrier");
  CHECK_ERROR(run(wait_in_some, 48), "the lanes of a warp do not reach the same barrier or shuffle");
  CHECK_ERROR(run(shuffle_in_some, 16), "the lanes of a warp do not reach the same barrier or shuffle");
  CHECK_NOTHROW(run(wait_in_some, kThreads));
  CHECK_NOTHROW(run(shuffle_in_some, 32));
}

TEST_CASE("a launch that CUDA would refuse is reported") {
  CHECK_ERROR(launch(gpu(), wait_in_some, {1, 2048}, 0U),
              "launching a kernel failed: a block has from 1 to 1024");
}

}  // namespace gradus::kernels::cuda
