// A thread makes one element of the result, or four channels of it where those are neighbours. The
// gradient too is gathered, from the windows that cover an element, and so needs no atomics.
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/elements.cuh>
#include <gradus/kernels/cuda/building_blocks/extremes.cuh>
#include <gradus/kernels/cuda/building_blocks/launch.cuh>

namespace gradus::kernels::cuda {
namespace {

/// Images that a kernel finds its own way through, given the start of a plane.
struct Planes {
  Planes(const Array& images) : elements(images), row_step(images.stride(2)), col_step(images.stride(3)) {}

  __device__ int64_t offset(int64_t row, int64_t col) const { return row * row_step + col * col_step; }

  Elements elements;
  int64_t row_step;
  int64_t col_step;
};

/// The walk is over the result. Its other arrays are the start of the source's plane, that of the
/// winners' plane, and the result's row and column.
enum Place : size_t { kOut, kSource, kWinners, kRow, kCol, kPlaces };

struct Job {
  Walk<kPlaces> walk;
  Pooling pooling;
  Planes source;
  Planes winners;  ///< its elements may be undefined
  Elements out;
};

/// Calls `body(offset, position)` for each element of a window, in row-major order.
template <class Body>
__device__ void for_each_tap(const Job& job, const Window& rows, const Window& cols, const Body& body) {
  int32_t position = 0;
  GRADUS_KEEP_LOOP
  for (int64_t i = 0; i < rows.count; ++i) {
    const int64_t row = rows.first + i * job.pooling.rows.dilation;
    GRADUS_KEEP_LOOP
    for (int64_t j = 0; j < cols.count; ++j)
      body(job.source.offset(row, cols.first + j * job.pooling.cols.dilation), position++);
  }
}

template <class T, int Width>
__global__ void find_extremes(const __grid_constant__ Job job) {
  const bool smallest = job.pooling.kind == PoolKind::Min;
  for (const int64_t i : thread_range(job.walk.count())) {
    const Offsets<kPlaces> at = job.walk.at(i);
    auto best = Pack<T, Width>::all(sure_loser<T>(smallest));
    Pack<int32_t, Width> winners{};
    for_each_tap(job, job.pooling.rows.window(at[kRow]), job.pooling.cols.window(at[kCol]),
                 [&](int64_t offset, int32_t position) {
                   const auto values = job.source.elements.load_pack<T, Width>(at[kSource] + offset);
                   for (int lane = 0; lane < Width; ++lane) {
                     if (!beats(values[lane], best[lane], smallest)) continue;
                     best[lane] = values[lane];
                     winners[lane] = position;
                   }
                 });
    job.out.store(at[kOut], best);
    if (job.winners.elements.defined())
      job.winners.elements.store(at[kWinners] + job.winners.offset(at[kRow], at[kCol]), winners);
  }
}

/// How much each position of one window counts: 1 / divisor, or else 1 for the winner alone.
template <class T, int Width>
class Shares {
 public:
  __device__ Shares(const Job& job, int64_t winners_offset, const Window& rows, const Window& cols)
      : by_winner_(job.winners.elements.defined()),
        divisor_(by_winner_ ? 1 : static_cast<T>(job.pooling.divisor(rows, cols))) {
    if (by_winner_) winners_ = job.winners.elements.load_pack<int32_t, Width>(winners_offset);
  }

  __device__ bool includes(int lane, int64_t position) const {
    return !by_winner_ || winners_[lane] == position;
  }
  __device__ T divisor() const { return divisor_; }

 private:
  bool by_winner_;
  T divisor_;
  Pack<int32_t, Width> winners_{};
};

template <class T, int Width>
__global__ void gather_windows(const __grid_constant__ Job job) {
  for (const int64_t i : thread_range(job.walk.count())) {
    const Offsets<kPlaces> at = job.walk.at(i);
    const Window rows = job.pooling.rows.window(at[kRow]);
    const Window cols = job.pooling.cols.window(at[kCol]);
    const Shares<T, Width> shares(job, at[kWinners] + job.winners.offset(at[kRow], at[kCol]), rows, cols);
    Pack<T, Width> sums{};
    Pack<T, Width> shrunk_sums{};
    for_each_tap(job, rows, cols, [&](int64_t offset, int32_t position) {
      const auto values = job.source.elements.load_pack<T, Width>(at[kSource] + offset);
      for (int lane = 0; lane < Width; ++lane) {
        if (!shares.includes(lane, position)) continue;
        sums[lane] += values[lane];
        shrunk_sums[lane] += values[lane] * kPoolShrinkage;
      }
    });
    const bool is_empty = rows.count * cols.count == 0;
    job.out.store(at[kOut], Pack<T, Width>::of([&](int lane) -> T {
                    if (is_empty) return 0;
                    const bool fits = fabs(sums[lane]) < INFINITY;
                    return (fits ? sums[lane] : shrunk_sums[lane]) / shares.divisor() *
                           (fits ? 1 : 1 / kPoolShrinkage);
                  }));
  }
}

/// Calls `body(index, window, tap)` for each window that has `position` as its tap-th element.
template <class Body>
__device__ void for_each_cover(const PoolAxis& axis, int64_t position, const Body& body) {
  const bool adaptive = axis.size == 0;
  const int64_t earliest_start = position + axis.padding - (axis.size - 1) * axis.dilation;
  const int64_t first = adaptive ? position * axis.output / axis.input
                                 : detail::ceil_div(std::max<int64_t>(earliest_start, 0), axis.stride);
  const int64_t end = adaptive ? detail::ceil_div((position + 1) * axis.output, axis.input)
                               : std::min((position + axis.padding) / axis.stride + 1, axis.output);
  GRADUS_KEEP_LOOP
  for (int64_t index = first; index < end; ++index) {
    const Window window = axis.window(index);
    const int64_t distance = position - window.first;
    const int64_t tap = axis.dilation == 1 ? distance : distance / axis.dilation;
    if (tap * axis.dilation == distance) body(index, window, tap);
  }
}

template <class T, int Width>
__global__ void scatter_windows(const __grid_constant__ Job job) {
  for (const int64_t i : thread_range(job.walk.count())) {
    const Offsets<kPlaces> at = job.walk.at(i);
    Pack<T, Width> sums{};
    for_each_cover(job.pooling.rows, at[kRow], [&](int64_t row, const Window& rows, int64_t row_tap) {
      for_each_cover(job.pooling.cols, at[kCol], [&](int64_t col, const Window& cols, int64_t col_tap) {
        const Shares<T, Width> shares(job, at[kWinners] + job.winners.offset(row, col), rows, cols);
        const auto values =
            job.source.elements.load_pack<T, Width>(at[kSource] + job.source.offset(row, col));
        for (int lane = 0; lane < Width; ++lane)
          if (shares.includes(lane, row_tap * cols.count + col_tap))
            sums[lane] += values[lane] / shares.divisor();
      });
    });
    job.out.store(at[kOut], sums);
  }
}

detail::Strides plane_strides(const Array& images) { return {images.stride(0), images.stride(1), 0, 0}; }

bool has_packed_channels(const Array& images) {
  return !images.defined() ||
         (images.stride(1) == 1 && images.stride(2) % kPackWidth == 0 && images.stride(3) % kPackWidth == 0);
}

/// `kernel.operator()<T, Width>()` names the kernel to run.
template <class Kernel>
void run(const Gpu& gpu, const Pooling& pooling, const Array& source, const Array& winners, const Array& out,
         const Kernel& kernel) {
  const Loop loop(out.shape(), {out.strides(), plane_strides(source), plane_strides(winners),
                                position_along(2, 4), position_along(3, 4)});
  const bool in_packs = fits_packs(loop, {&out, &source, &winners}) && loop.levels[0].stride[kSource] == 1 &&
                        has_packed_channels(source) && has_packed_channels(winners);
  with_float_packs(out.dtype(), in_packs, [&]<class T, int Width>() {
    const Job job{Walk<kPlaces>(loop, Width), pooling, source, winners, out};
    launch(gpu, kernel.template operator()<T, Width>(), threads_for(job.walk.count()), job);
  });
}

}  // namespace

void CudaBackend::pool_extremes(const Pooling& pooling, const Array& x, const Array& out,
                                const Array& winners) {
  run(gpu_, pooling, x, winners, out, [&]<class T, int Width>() { return find_extremes<T, Width>; });
}

void CudaBackend::pool_gather(const Pooling& pooling, const Array& x, const Array& winners,
                              const Array& out) {
  run(gpu_, pooling, x, winners, out, [&]<class T, int Width>() { return gather_windows<T, Width>; });
}

void CudaBackend::pool_scatter(const Pooling& pooling, const Array& grad, const Array& winners,
                               const Array& out) {
  run(gpu_, pooling, grad, winners, out, [&]<class T, int Width>() { return scatter_windows<T, Width>; });
}

}  // namespace gradus::kernels::cuda
