// Writes to a tensor's own memory. `Tensor` has more as methods, and `x[...] = y` is one too.
//
// A write is recorded like any op, and reaches the graph of every view of that memory. The target keeps its
// dtype and is returned. A source may overlap it. While ops are recorded, a leaf that requires a gradient
// cannot be written to, and backward throws if it needs a value that was overwritten.
#pragma once

#include <gradus/ops/elementwise/activation.h>
#include <gradus/ops/operand.h>

namespace gradus {

/// y = a * x + b * y, in one pass.
Tensor axpby_(const Tensor& y, const Scalar& a, const Tensor& x, const Scalar& b);
/// x = factor * x.
Tensor scale_(const Tensor& x, const TensorOrScalar& factor);
/// x = clamp(x, min, max).
Tensor clamp_(const Tensor& x, const TensorOrScalar& min, const TensorOrScalar& max);
/// x = relu(x).
Tensor relu_(const Tensor& x);
/// x = sigmoid(x).
Tensor sigmoid_(const Tensor& x);
/// x = tanh(x).
Tensor tanh_(const Tensor& x);
/// x = leaky_relu(x).
Tensor leaky_relu_(const Tensor& x, const LeakyReluOptions& options = {});
/// x = elu(x).
Tensor elu_(const Tensor& x, const EluOptions& options = {});
/// x = hardtanh(x).
Tensor hardtanh_(const Tensor& x, const HardtanhOptions& options = {});
/// x = silu(x).
Tensor silu_(const Tensor& x);

}  // namespace gradus
