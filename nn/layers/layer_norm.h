#pragma once

#include <gradus/nn/module/layer.h>

namespace gradus::nn {

/// Options of `LayerNorm`.
struct LayerNormLayerOptions {
  double eps = 1e-5;
  bool elementwise_affine = true;  ///< learns a weight
  bool bias = true;                ///< and with it a bias
};

/// `layer_norm` with a learnt weight and bias.
class LayerNorm : public Layer {
 public:
  explicit LayerNorm(const Shape& normalized_shape, const LayerNormLayerOptions& options = {});
  /// Lets `LayerNorm({512})` compile, which could otherwise mean a copy.
  template <std::integral Int>
  explicit LayerNorm(const Int (&size)[1]) : LayerNorm(Shape(size[0])) {}

  Tensor forward(const Tensor& x) override;

  Tensor weight;
  Tensor bias;
  GRADUS_DETAIL_MEMBERS(weight, bias)
  GRADUS_DETAIL_ARGUMENTS(shape_, LayerNormLayerOptions{eps_, weight.defined(), bias.defined()})

 private:
  Shape shape_;
  double eps_;
};

/// Options of `RMSNorm`.
struct RMSNormLayerOptions {
  std::optional<double> eps{};     ///< by default as in `rms_norm`
  bool elementwise_affine = true;  ///< learns a weight
};

/// `rms_norm` with a learnt weight.
class RMSNorm : public Layer {
 public:
  explicit RMSNorm(const Shape& normalized_shape, const RMSNormLayerOptions& options = {});
  /// Lets `RMSNorm({512})` compile, which could otherwise mean a copy.
  template <std::integral Int>
  explicit RMSNorm(const Int (&size)[1]) : RMSNorm(Shape(size[0])) {}

  Tensor forward(const Tensor& x) override;

  Tensor weight;
  GRADUS_DETAIL_MEMBERS(weight)
  GRADUS_DETAIL_ARGUMENTS(shape_, RMSNormLayerOptions{eps_, weight.defined()})

 private:
  Shape shape_;
  std::optional<double> eps_;
};

}  // namespace gradus::nn
