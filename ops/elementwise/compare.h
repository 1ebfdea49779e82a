// Comparing elements, and choosing between them. Shapes broadcast and dtypes are promoted.
#pragma once

#include <gradus/ops/operand.h>

namespace gradus {

/// a == b, as a bool tensor.
Tensor eq(const TensorOrScalar& a, const TensorOrScalar& b);
/// a != b.
Tensor ne(const TensorOrScalar& a, const TensorOrScalar& b);
/// a < b.
Tensor lt(const TensorOrScalar& a, const TensorOrScalar& b);
/// a <= b.
Tensor le(const TensorOrScalar& a, const TensorOrScalar& b);
/// a > b.
Tensor gt(const TensorOrScalar& a, const TensorOrScalar& b);
/// a >= b.
Tensor ge(const TensorOrScalar& a, const TensorOrScalar& b);

/// `eq`.
inline Tensor operator==(const TensorOrScalar& a, const TensorOrScalar& b) { return eq(a, b); }
/// `ne`.
inline Tensor operator!=(const TensorOrScalar& a, const TensorOrScalar& b) { return ne(a, b); }
/// `lt`.
inline Tensor operator<(const TensorOrScalar& a, const TensorOrScalar& b) { return lt(a, b); }
/// `le`.
inline Tensor operator<=(const TensorOrScalar& a, const TensorOrScalar& b) { return le(a, b); }
/// `gt`.
inline Tensor operator>(const TensorOrScalar& a, const TensorOrScalar& b) { return gt(a, b); }
/// `ge`.
inline Tensor operator>=(const TensorOrScalar& a, const TensorOrScalar& b) { return ge(a, b); }

/// Whether `a` and `b` have the same shape and the same values.
bool equal(const Tensor& a, const Tensor& b);

/// `a` where the bool tensor `condition` holds, and `b` elsewhere.
Tensor where(const Tensor& condition, const TensorOrScalar& a, const TensorOrScalar& b);
/// `x`, with `value` where the bool tensor `mask` holds. The dtype stays.
Tensor masked_fill(const Tensor& x, const Tensor& mask, const Scalar& value);
/// The larger of each pair. NaN wins, and a tie halves the gradient.
Tensor maximum(const TensorOrScalar& a, const TensorOrScalar& b);
/// The smaller of each pair.
Tensor minimum(const TensorOrScalar& a, const TensorOrScalar& b);
/// Limits `x` to [min, max]. At a bound, the gradient is 0 for a number and halved for a tensor.
Tensor clamp(const Tensor& x, const TensorOrScalar& min, const TensorOrScalar& max);
/// Limits `x` from below.
Tensor clamp_min(const Tensor& x, const TensorOrScalar& min);
/// Limits `x` from above.
Tensor clamp_max(const Tensor& x, const TensorOrScalar& max);

/// Options of `isclose` and `allclose`.
struct CloseOptions {
  double rtol = 1e-5;
  double atol = 1e-8;
  bool equal_nan = false;  ///< lets NaN match NaN
};

/// Where |a - b| <= atol + rtol * |b|. An infinity is close only to itself.
Tensor isclose(const Tensor& a, const Tensor& b, const CloseOptions& options = {});
/// Whether that holds everywhere.
bool allclose(const Tensor& a, const Tensor& b, const CloseOptions& options = {});

}  // namespace gradus
