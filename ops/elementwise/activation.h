#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// max(x, 0). Its gradient at 0 is 0.
Tensor relu(const Tensor& x);
/// The hyperbolic tangent.
Tensor tanh(const Tensor& x);
/// 1 / (1 + exp(-x)).
Tensor sigmoid(const Tensor& x);
/// log(sigmoid(x)), without overflow.
Tensor logsigmoid(const Tensor& x);

/// Which GELU: the exact one, or the approximation by tanh.
enum class Approximate : uint8_t { None, Tanh };

/// Options of `gelu`.
struct GeluOptions {
  Approximate approximate = Approximate::None;
};

/// x times the probability that a standard normal number is below x.
Tensor gelu(const Tensor& x, const GeluOptions& options = {});
/// x * sigmoid(x).
Tensor silu(const Tensor& x);
/// x * tanh(softplus(x)).
Tensor mish(const Tensor& x);
/// The first half of `dim` times the sigmoid of the second.
Tensor glu(const Tensor& x, Integer dim = -1);

/// Options of `leaky_relu`.
struct LeakyReluOptions {
  double negative_slope = 0.01;
};

/// x where it is positive, and x times the slope elsewhere.
Tensor leaky_relu(const Tensor& x, const LeakyReluOptions& options = {});
/// `leaky_relu` with learnt slopes: one, or one for each channel of [N, C, ...].
Tensor prelu(const Tensor& x, const Tensor& weight);

/// Options of `elu`.
struct EluOptions {
  double alpha = 1;
};

/// x where it is positive, and alpha * (exp(x) - 1) elsewhere.
Tensor elu(const Tensor& x, const EluOptions& options = {});
/// `elu`, scaled so that it keeps a mean of 0 and a variance of 1.
Tensor selu(const Tensor& x);

/// Options of `softplus`.
struct SoftplusOptions {
  double beta = 1;
  double threshold = 20;  ///< where beta * x is above this, the result is x
};

/// log(1 + exp(beta * x)) / beta.
Tensor softplus(const Tensor& x, const SoftplusOptions& options = {});

/// Options of `hardtanh`.
struct HardtanhOptions {
  double min_val = -1;
  double max_val = 1;
};

/// `clamp`, with a gradient of 0 at the bounds themselves.
Tensor hardtanh(const Tensor& x, const HardtanhOptions& options = {});
/// `hardtanh` from 0 to 6.
Tensor relu6(const Tensor& x);
/// relu6(x + 3) / 6.
Tensor hardsigmoid(const Tensor& x);
/// x * hardsigmoid(x).
Tensor hardswish(const Tensor& x);

}  // namespace gradus
