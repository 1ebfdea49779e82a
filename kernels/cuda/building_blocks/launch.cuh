// Starting kernels. nvcc compiles this, and so does the tests' emulator: hence no <<< >>>.
#pragma once

#include <gradus/core/shape.h>
#include <gradus/kernels/cuda/runtime/gpu.h>

#include <algorithm>

namespace gradus::kernels::cuda {

/// What a kernel asks for. It may get fewer blocks, and so loops over `block_range`.
struct Grid {
  int64_t blocks;
  int threads = kBlockThreads;
  size_t shared_bytes = 0;
};

/// A thread for each of `count` items, for a kernel that loops over `thread_range`.
inline Grid threads_for(int64_t count) {
  return {detail::ceil_div(count, kBlockThreads),
          static_cast<int>(std::min<int64_t>(detail::round_up(count, kWarpThreads), kBlockThreads))};
}

/// Queues a kernel, unless its grid is empty.
template <class... Parameters, class... Arguments>
void launch(const Gpu& gpu, void (*kernel)(Parameters...), const Grid& grid, const Arguments&... arguments) {
  if (grid.blocks == 0) return;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(std::min(grid.blocks, gpu.max_blocks())));
  config.blockDim = dim3(static_cast<unsigned>(grid.threads));
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = gpu.stream();
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

/// `first`, `first + step`, ... up to but not including `last`, for a range-based loop.
struct Range {
  int64_t first;
  int64_t last;
  int64_t step;

  __device__ Range begin() const { return *this; }
  __device__ Range end() const { return *this; }
  __device__ int64_t operator*() const { return first; }
  __device__ void operator++() { first += step; }
  __device__ bool operator!=(const Range& /*end*/) const { return first < last; }
};

/// This thread's share of `count` items. Neighbouring threads get neighbouring items.
__device__ inline Range thread_range(int64_t count) {
  return {int64_t{blockIdx.x} * blockDim.x + threadIdx.x, count, int64_t{gridDim.x} * blockDim.x};
}

/// This block's share of `count` items. All of its threads get the same ones, and so may use barriers.
__device__ inline Range block_range(int64_t count) { return {blockIdx.x, count, gridDim.x}; }

/// The block's `Grid::shared_bytes`.
template <class T>
__device__ T* shared_memory() {
#ifdef __CUDACC__
  extern __shared__ __align__(16) unsigned char dynamic_shared_memory[];
#endif
  return reinterpret_cast<T*>(dynamic_shared_memory);
}

}  // namespace gradus::kernels::cuda
