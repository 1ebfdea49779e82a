#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Options of `batch_norm`.
struct BatchNormOptions {
  Tensor weight{};
  Tensor bias{};
  bool training = false;  ///< uses the batch's own statistics, and updates the running ones
  double momentum = 0.1;  ///< the batch's share in that update
  double eps = 1e-5;
};

/// Normalises each channel of [N, C, ...] to mean 0 and variance 1, then applies the weight and the
/// bias. In training the running statistics may be undefined.
Tensor batch_norm(const Tensor& x, const Tensor& running_mean, const Tensor& running_var,
                  const BatchNormOptions& options = {});

}  // namespace gradus
