// The ops of ops/elementwise/activation.h as layers.
#pragma once

#include <gradus/nn/layers/op_layer.h>
#include <gradus/ops/elementwise/activation.h>
#include <gradus/ops/reduce/softmax.h>

namespace gradus::nn {

/// `relu`.
struct ReLU : Layer {
  Tensor forward(const Tensor& x) override { return relu(x); }
};

/// `relu6`.
struct ReLU6 : Layer {
  Tensor forward(const Tensor& x) override { return relu6(x); }
};

/// `tanh`.
struct Tanh : Layer {
  Tensor forward(const Tensor& x) override { return tanh(x); }
};

/// `sigmoid`.
struct Sigmoid : Layer {
  Tensor forward(const Tensor& x) override { return sigmoid(x); }
};

/// `logsigmoid`.
struct LogSigmoid : Layer {
  Tensor forward(const Tensor& x) override { return logsigmoid(x); }
};

/// `silu`.
struct SiLU : Layer {
  Tensor forward(const Tensor& x) override { return silu(x); }
};

/// `mish`.
struct Mish : Layer {
  Tensor forward(const Tensor& x) override { return mish(x); }
};

/// `selu`.
struct SELU : Layer {
  Tensor forward(const Tensor& x) override { return selu(x); }
};

/// `hardsigmoid`.
struct Hardsigmoid : Layer {
  Tensor forward(const Tensor& x) override { return hardsigmoid(x); }
};

/// `hardswish`.
struct Hardswish : Layer {
  Tensor forward(const Tensor& x) override { return hardswish(x); }
};

/// `gelu`, with its options.
struct GELU : detail::OptionsLayer<GeluOptions, gelu> {
  using OptionsLayer::OptionsLayer;
};

/// `leaky_relu`, with its options: `LeakyReLU({.negative_slope = 0.2})`.
struct LeakyReLU : detail::OptionsLayer<LeakyReluOptions, leaky_relu> {
  using OptionsLayer::OptionsLayer;
};

/// `elu`, with its options.
struct ELU : detail::OptionsLayer<EluOptions, elu> {
  using OptionsLayer::OptionsLayer;
};

/// `softplus`, with its options.
struct Softplus : detail::OptionsLayer<SoftplusOptions, softplus> {
  using OptionsLayer::OptionsLayer;
};

/// `hardtanh`, with its options.
struct Hardtanh : detail::OptionsLayer<HardtanhOptions, hardtanh> {
  using OptionsLayer::OptionsLayer;
};

/// `softmax` along a dimension: `Softmax(1)`.
struct Softmax : detail::ArgumentLayer<Integer, softmax> {
  using ArgumentLayer::ArgumentLayer;
};

/// `log_softmax` along a dimension.
struct LogSoftmax : detail::ArgumentLayer<Integer, log_softmax> {
  using ArgumentLayer::ArgumentLayer;
};

/// `glu` along a dimension.
struct GLU : detail::ArgumentLayer<Integer, glu> {
  explicit GLU(Integer dim = -1) : ArgumentLayer(dim) {}
};

/// Options of `PReLU`.
struct PReLUOptions {
  double init = 0.25;  ///< where the slopes start
};

/// `prelu` with learnt slopes: one, or one for each channel.
class PReLU : public Layer {
 public:
  explicit PReLU(int64_t num_parameters = 1, const PReLUOptions& options = {});

  Tensor forward(const Tensor& x) override { return prelu(x, weight); }

  Tensor weight;  ///< [num_parameters]
  GRADUS_DETAIL_MEMBERS(weight)
  GRADUS_DETAIL_ARGUMENTS(weight.numel())
};

}  // namespace gradus::nn
