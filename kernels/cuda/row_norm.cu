// A team of threads takes each row, whose later passes come from the cache.
#include <gradus/kernels/arrays.h>
#include <gradus/kernels/cuda/backend.h>
#include <gradus/kernels/cuda/building_blocks/long_lines.cuh>
#include <gradus/kernels/cuda/building_blocks/moments.cuh>
#include <gradus/kernels/row_norm.h>

#include <math.h>

namespace gradus::kernels::cuda {
namespace {

template <class T>
struct NormalisedRows {
  NormalisedRows(const RowNorm& norm, const Array& rows)
      : x(rows),
        width(norm.width),
        centres(norm.centres),
        summable(static_cast<T>(norm.summable())),
        weight(device_data<T>(norm.weight)),
        statistics(device_data<Pack<T, 2>>(norm.statistics)) {}

  __device__ T value(int64_t row, int64_t i) const { return x.load<T>(row * width + i); }
  /// It fits where the whole distance may not.
  __device__ T half_distance(int64_t row, int64_t i, T mean) const { return value(row, i) / 2 - mean / 2; }
  __device__ T normal(int64_t row, int64_t i) const {
    const Pack<T, 2> own = statistics[row];
    return half_distance(row, i, own[0]) * (2 * own[1]);
  }
  __device__ T weighted(T factor, int64_t i) const { return weight != nullptr ? factor * weight[i] : factor; }

  Elements x;
  int64_t width;
  bool centres;
  T summable;
  const T* weight;
  Pack<T, 2>* statistics;
};

// Measured from the first element, a large common offset costs no precision.
template <class T>
__device__ T row_mean(const Line<1>& line, const NormalisedRows<T>& rows) {
  const T first = rows.value(line.index, 0);
  const T offsets = line.reduce(T{0}, Plus{}, [&](int64_t i) {
    return rows.value(line.index, i) * rows.summable - first * rows.summable;
  });
  return 2 * (first / 2 + offsets / (2 * static_cast<T>(rows.width) * rows.summable));
}

template <class T>
__global__ void normalise_rows(const __grid_constant__ Lines<1> lines, NormalisedRows<T> rows, double eps,
                               const T* bias, Elements out) {
  const auto width = static_cast<T>(rows.width);
  lines.for_each([&](const Line<1>& line) {
    const T mean = rows.centres ? row_mean(line, rows) : 0;
    const auto half_distance = [&](int64_t i) { return rows.half_distance(line.index, i, mean); };
    const T scale =
        line.reduce(Squares<T>{}, Plus{}, [&](int64_t i) { return Squares<T>::of(half_distance(i)); })
            .inverse_deviation(width, eps);
    if (line.leads) rows.statistics[line.index] = {{mean, scale}};
    for (const int64_t i : line.share())
      out.store(line.start[0] + i,
                rows.weighted(half_distance(i) * (2 * scale), i) + (bias != nullptr ? bias[i] : 0));
  });
}

template <class T>
struct GradientSums {
  T times_normal;
  T plain;

  __device__ GradientSums operator+(const GradientSums& other) const {
    return {times_normal + other.times_normal, plain + other.plain};
  }
};

// Its lines are the columns.
template <class T>
struct RowParameterGradients : Plus {
  using State = GradientSums<T>;

  __device__ State identity() const { return {}; }

  __device__ State read(const Line<1>& line, int64_t row) const {
    const T gradient = grad.load<T>(row * rows.width + line.index);
    return {gradient * rows.normal(row, line.index), gradient};
  }

  __device__ void write(const Line<1>& line, const State& sums) const {
    out[line.index] = sums.times_normal;
    out[rows.width + line.index] = sums.plain;
  }

  NormalisedRows<T> rows;
  Elements grad;
  T* out;
};

template <class T>
__global__ void row_gradients(const __grid_constant__ Lines<1> lines, NormalisedRows<T> rows, Elements grad,
                              Elements out) {
  const T share = 1 / static_cast<T>(rows.width);
  lines.for_each([&](const Line<1>& line) {
    const auto pull = [&](int64_t i) { return rows.weighted(grad.load<T>(line.start[0] + i), i); };
    const GradientSums<T> sums = line.reduce(GradientSums<T>{}, Plus{}, [&](int64_t i) {
      return GradientSums<T>{pull(i) * rows.normal(line.index, i), rows.centres ? pull(i) : 0};
    });
    for (const int64_t i : line.share()) {
      const T through_statistics = sums.plain + rows.normal(line.index, i) * sums.times_normal;
      out.store(line.start[0] + i, (pull(i) - through_statistics * share) * rows.statistics[line.index][1]);
    }
  });
}

// The rows of the dense [rows, width] matrix, or its columns.
Lines<1> lines_along(int64_t dim, const RowNorm& norm) {
  const Shape shape{norm.statistics.size(0), norm.width};
  return {shape, replaced(shape, dim, 1), {detail::contiguous_strides(shape)}};
}

}  // namespace

void CudaBackend::row_norm(const RowNorm& norm, const Array& x, const Array& bias, const Array& out) {
  if (out.numel() == 0) return;
  const Array rows = contiguous(x, x.dtype());
  const DenseOutput result(out, detail::all_dims(out.dim()), out.dtype());
  const Lines<1> lines = lines_along(1, norm);
  with_float_type(x.dtype(), [&]<class T>(T) {
    launch(gpu_, normalise_rows<T>, lines.grid<Squares<T>>(), lines, NormalisedRows<T>(norm, rows), norm.eps,
           device_data<T>(bias), *result);
  });
  result.commit();
}

void CudaBackend::row_norm_backward(const RowNorm& norm, const Array& grad, const Array& x,
                                    const Array& x_grad, const Array& parameter_grads) {
  if (x.numel() == 0) return parameter_grads.defined() ? fill(0, parameter_grads) : void();
  const Array values = contiguous(x, x.dtype());
  const Array grads = contiguous(grad, grad.dtype());
  const DenseOutput result(x_grad, detail::all_dims(x.dim()), x.dtype());
  with_float_type(x.dtype(), [&]<class T>(T) {
    const NormalisedRows<T> rows(norm, values);
    // First, since the input's gradient may overwrite `grad`.
    if (parameter_grads.defined())
      reduce_lines(gpu_, lines_along(0, norm),
                   RowParameterGradients<T>{{}, rows, grads, device_data<T>(parameter_grads)});
    if (!x_grad.defined()) return;
    const Lines<1> lines = lines_along(1, norm);
    launch(gpu_, row_gradients<T>, lines.grid<GradientSums<T>>(), lines, rows, grads, *result);
  });
  result.commit();
}

}  // namespace gradus::kernels::cuda
