// Steps that stay in range wherever an op's result does.
#pragma once

#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/internal/support.h>

namespace gradus::detail {

/// a * b / c in float32 at least, in the order that neither overflows nor underflows on the way.
Tensor product_over(const char* op, const Tensor& a, const Tensor& b, const Tensor& c);

/// (x - mean) / 2 along `dims`, which fits where the whole distance may not. Equal elements give exact zeros.
Tensor half_distances(const char* op, const Tensor& x, const Dims& dims);

/// The sum of |x / unit|^p along `dims`, which it keeps, outside the graph. The unit is 1 unless that would
/// leave the range of the dtype, which is float32 or float64.
class PowerSum {
 public:
  PowerSum(const Tensor& x, const Dims& dims, double p);

  const Tensor& total() const { return total_; }
  Tensor over_unit(const Tensor& x) const { return unit_.defined() ? x / unit_ : x; }
  Tensor times_unit(const Tensor& x) const { return unit_.defined() ? x * unit_ : x; }

  /// The p-norm of x / unit.
  Tensor root() const { return pow(total_, 1 / p_); }
  /// For p = 2, the sum of the squares of x itself over `divisor`.
  Tensor squares_over(double divisor) const { return times_unit(times_unit(total_ / divisor)); }

 private:
  double p_;
  Tensor total_;
  Tensor unit_;  // undefined if all are 1
};

}  // namespace gradus::detail
