// Functions of each element. Where the result is not whole, an integer input gives float32.
#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// -x.
Tensor neg(const Tensor& x);
/// `neg`.
inline Tensor operator-(const Tensor& x) { return neg(x); }
/// |x|. Its gradient at 0 is 0.
Tensor abs(const Tensor& x);
/// -1, 0 or 1.
Tensor sign(const Tensor& x);
/// x * x.
Tensor square(const Tensor& x);
/// 1 / x.
Tensor reciprocal(const Tensor& x);
/// The square root.
Tensor sqrt(const Tensor& x);
/// 1 / sqrt(x).
Tensor rsqrt(const Tensor& x);
/// e to the power x.
Tensor exp(const Tensor& x);
/// The natural logarithm.
Tensor log(const Tensor& x);
/// The sine, of radians.
Tensor sin(const Tensor& x);
/// The cosine, of radians.
Tensor cos(const Tensor& x);

/// The tangent, of radians.
Tensor tan(const Tensor& x);
/// The inverse sine.
Tensor asin(const Tensor& x);
/// The inverse cosine.
Tensor acos(const Tensor& x);
/// The inverse tangent.
Tensor atan(const Tensor& x);
/// The hyperbolic sine.
Tensor sinh(const Tensor& x);
/// The hyperbolic cosine.
Tensor cosh(const Tensor& x);

/// exp(x) - 1, accurate near 0.
Tensor expm1(const Tensor& x);
/// log(1 + x), accurate near 0.
Tensor log1p(const Tensor& x);
/// The logarithm to base 2.
Tensor log2(const Tensor& x);
/// The logarithm to base 10.
Tensor log10(const Tensor& x);
/// The error function.
Tensor erf(const Tensor& x);
/// 1 - erf(x), accurate for large x.
Tensor erfc(const Tensor& x);

/// Rounds down. As with all rounding, the dtype stays and the gradient is 0.
Tensor floor(const Tensor& x);
/// Rounds up.
Tensor ceil(const Tensor& x);
/// Rounds to the nearest whole number, and a half to the even one.
Tensor round(const Tensor& x);
/// Rounds towards 0.
Tensor trunc(const Tensor& x);

}  // namespace gradus
