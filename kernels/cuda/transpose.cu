// A copy whose two sides have different innermost dimensions. An elementwise kernel would touch one
// side a stride apart; through a tile in shared memory, both are read and written in runs.
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/elements.cuh>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>

namespace gradus::kernels::cuda {
namespace {

constexpr int kTile = kWarpThreads;
constexpr int kTilePitch = kTile + 1;  // puts a column's elements in different banks
constexpr int kRowsAtOnce = kBlockThreads / kTile;

/// Matrices that are row-major in the target, array 0, and column-major in the source, array 1.
struct Matrices {
  Walk<2> starts;
  Loop::Level rows;
  Loop::Level cols;
  Divisor tiles_down;
  Divisor tiles_across;

  GRADUS_HOST_DEVICE int64_t tiles() const {
    return starts.count() * tiles_down.value() * tiles_across.value();
  }
};

template <class T>
__global__ void transpose_tiles(const __grid_constant__ Matrices matrices, Elements from, Elements to) {
  T* const tile = shared_memory<T>();
  const int lane = static_cast<int>(threadIdx.x) % kTile;
  const Range turns{threadIdx.x / kTile, kTile, kRowsAtOnce};
  for (const int64_t job : block_range(matrices.tiles())) {
    const int64_t band = job / matrices.tiles_across;
    const int64_t matrix = band / matrices.tiles_down;
    const int64_t row = (band - matrix * matrices.tiles_down.value()) * kTile;
    const int64_t col = (job - band * matrices.tiles_across.value()) * kTile;
    const Offsets<2> start = matrices.starts.at(matrix);

    for (const int64_t i : turns)
      if (row + lane < matrices.rows.size && col + i < matrices.cols.size)
        tile[lane * kTilePitch + i] =
            from.load<T>(start[1] + (col + i) * matrices.cols.stride[1] + row + lane);
    __syncthreads();
    for (const int64_t i : turns)
      if (row + i < matrices.rows.size && col + lane < matrices.cols.size)
        to.store(start[0] + (row + i) * matrices.rows.stride[0] + col + lane, tile[i * kTilePitch + lane]);
    __syncthreads();
  }
}

}  // namespace

bool CudaBackend::transpose(DType dtype, const Array& from, const Array& to) {
  if (from.has_layout_of(to)) return false;
  Loop loop(to.shape(), {to.strides(), from.strides()});
  const auto is_long_run = [](const Loop::Level& level, size_t array) {
    return level.stride[array] == 1 && level.size >= kTile / 2;
  };
  const auto source_run = std::find_if(loop.levels.begin() + 1, loop.levels.end(),
                                       [&](const auto& level) { return is_long_run(level, 1); });
  if (!is_long_run(loop.levels[0], 0) || source_run == loop.levels.end()) return false;

  const Loop::Level rows = std::exchange(*source_run, {});
  const Loop::Level cols = std::exchange(loop.levels[0], {});
  const Matrices matrices{Walk<2>(loop), rows, cols, Divisor(detail::ceil_div(rows.size, kTile)),
                          Divisor(detail::ceil_div(cols.size, kTile))};
  with_compute_type(dtype, [&]<class T>(T) {
    launch(gpu_, transpose_tiles<T>, {matrices.tiles(), kBlockThreads, kTile * kTilePitch * sizeof(T)},
           matrices, from, to);
  });
  return true;
}

}  // namespace gradus::kernels::cuda
