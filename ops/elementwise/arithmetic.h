// Arithmetic between tensors and numbers. Shapes broadcast and dtypes are promoted, as in PyTorch.
#pragma once

#include <gradus/ops/operand.h>

namespace gradus {

/// a + b.
Tensor add(const TensorOrScalar& a, const TensorOrScalar& b);
/// a - b.
Tensor sub(const TensorOrScalar& a, const TensorOrScalar& b);
/// a * b.
Tensor mul(const TensorOrScalar& a, const TensorOrScalar& b);
/// a / b. Integers give float32.
Tensor div(const TensorOrScalar& a, const TensorOrScalar& b);
/// `base` to the power `exponent`.
Tensor pow(const TensorOrScalar& base, const TensorOrScalar& exponent);
/// a / b rounded down, as Python's `//`. An integer divisor of 0 throws on the CPU and gives 0 on a GPU.
Tensor floor_divide(const TensorOrScalar& a, const TensorOrScalar& b);
/// What `floor_divide` leaves, with the sign of `b`. This is `%`, as in Python.
Tensor remainder(const TensorOrScalar& a, const TensorOrScalar& b);
/// C's remainder, with the sign of `a`.
Tensor fmod(const TensorOrScalar& a, const TensorOrScalar& b);
/// The angle of the point (x, y), from -pi to pi.
Tensor atan2(const TensorOrScalar& y, const TensorOrScalar& x);

/// `add`.
inline Tensor operator+(const TensorOrScalar& a, const TensorOrScalar& b) { return add(a, b); }
/// `sub`.
inline Tensor operator-(const TensorOrScalar& a, const TensorOrScalar& b) { return sub(a, b); }
/// `mul`.
inline Tensor operator*(const TensorOrScalar& a, const TensorOrScalar& b) { return mul(a, b); }
/// `div`.
inline Tensor operator/(const TensorOrScalar& a, const TensorOrScalar& b) { return div(a, b); }
/// `remainder`.
inline Tensor operator%(const TensorOrScalar& a, const TensorOrScalar& b) { return remainder(a, b); }

}  // namespace gradus
