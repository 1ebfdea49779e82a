// Norms of each sample on its own, over its last dimensions.
#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Options of `layer_norm`. The weight and the bias have the normalised shape.
struct LayerNormOptions {
  Tensor weight{};
  Tensor bias{};
  double eps = 1e-5;
};

/// Brings the last dimensions, `normalized_shape`, to mean 0 and variance 1, then applies the weight
/// and the bias.
Tensor layer_norm(const Tensor& x, const Shape& normalized_shape, const LayerNormOptions& options = {});

/// Options of `rms_norm`.
struct RMSNormOptions {
  Tensor weight{};
  std::optional<double> eps{};  ///< by default the machine epsilon of float32, or of float64 for that
};

/// Divides the last dimensions, `normalized_shape`, by their root mean square, then applies the weight.
Tensor rms_norm(const Tensor& x, const Shape& normalized_shape, const RMSNormOptions& options = {});

}  // namespace gradus
