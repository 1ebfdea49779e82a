// A blend multiplies by a sparse matrix, so its gradient is a blend by the transpose.
#include <gradus/ops/creation.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/windows/internal/blend.h>

#include <algorithm>
#include <numeric>

namespace gradus {
namespace {

using kernels::Blend;

// Leaves out the taps of weight 0, which would make NaN of an infinity that the result does not depend on.
Blend sparse(int64_t dim, const Array& positions, const Array& weights) {
  const auto table = [](int64_t size, DType dtype) { return kernels::empty(size, dtype, Device::cpu()); };
  const double* const first = weights.data<double>();
  const int64_t count = weights.numel() - std::count(first, first + weights.numel(), 0.0);
  const Blend result{dim, table(weights.size(0) + 1, DType::Int64), table(count, DType::Int64),
                     table(count, DType::Float64)};
  int64_t kept = 0;
  for (int64_t row = 0, tap = 0; row < weights.size(0); ++row) {
    result.starts.data<int64_t>()[row] = kept;
    for (; tap < (row + 1) * weights.size(1); ++tap) {
      if (first[tap] == 0) continue;
      result.positions.data<int64_t>()[kept] = positions.data<int64_t>()[tap];
      result.weights.data<double>()[kept++] = first[tap];
    }
  }
  result.starts.data<int64_t>()[weights.size(0)] = kept;
  return result;
}

// Both are on the CPU, with float64 weights. `matrix` has that many `columns`.
Blend transposed(const Blend& matrix, int64_t columns) {
  const Blend result{matrix.dim, kernels::filled(kernels::empty(columns + 1, DType::Int64, Device::cpu()), 0),
                     kernels::empty_like(matrix.positions), kernels::empty_like(matrix.weights)};
  const auto* const starts = matrix.starts.data<int64_t>();
  const auto* const positions = matrix.positions.data<int64_t>();
  // A counting sort, from the back, which leaves each column's end at its start.
  auto* const ends = result.starts.data<int64_t>();
  for (int64_t tap = 0; tap < matrix.positions.numel(); ++tap) ++ends[positions[tap]];
  std::partial_sum(ends, ends + columns + 1, ends);
  for (int64_t row = matrix.starts.numel() - 1; row-- > 0;) {
    for (int64_t tap = starts[row + 1]; tap-- > starts[row];) {
      const int64_t slot = --ends[positions[tap]];
      result.positions.data<int64_t>()[slot] = row;
      result.weights.data<double>()[slot] = matrix.weights.data<double>()[tap];
    }
  }
  return result;
}

Tensor blended(const char* op, const Tensor& x, const Blend& matrix) {
  const Array& values = array_of(x);
  const auto beside_x = [&](const Array& table, DType dtype) {
    return kernels::copied(table, kernels::empty(table.numel(), dtype, values.device()));
  };
  Shape shape = values.shape();
  const int64_t columns = std::exchange(shape[matrix.dim], matrix.starts.numel() - 1);
  Array out = kernels::empty(shape, values.memory_order(), values.dtype(), values.device());
  kernels::backend(out).blend(
      {matrix.dim, beside_x(matrix.starts, DType::Int64), beside_x(matrix.positions, DType::Int64),
       beside_x(matrix.weights, detail::compute_type(values.dtype()))},
      values, out);
  return record(op, wrap(std::move(out)), {x}, [op, matrix, columns](Backward& b) {
    b.give(0, blended(op, b.grad(), transposed(matrix, columns)));
  });
}

}  // namespace

detail::Taps::Taps(int64_t count, int64_t taps)
    : positions(empty({count, taps}, {.dtype = DType::Int64})),
      weights(empty({count, taps}, {.dtype = DType::Float64})) {}

Tensor detail::blend(const char* op, const Tensor& x, int64_t dim, const Taps& taps) {
  return blended(op, x,
                 sparse(wrap_dim(op, dim, x.shape()), array_of(taps.positions), array_of(taps.weights)));
}

}  // namespace gradus
