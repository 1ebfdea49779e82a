#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus::optim {

/// Options of `clip_grad_norm_`.
struct ClipNormOptions {
  double norm_type = 2;             ///< the p of the p-norm; infinity takes the largest magnitude
  bool error_if_nonfinite = false;  ///< throws if the norm is NaN or infinite, for which a GPU must wait
};

/// Scales the gradients down, if need be, so that their joint norm is at most `max_norm`. Returns
/// that norm from before, in float32 or wider, on the first gradient's device.
Tensor clip_grad_norm_(const std::vector<Tensor>& parameters, double max_norm,
                       const ClipNormOptions& options = {});

/// Limits each element of each gradient to [-clip_value, clip_value].
void clip_grad_value_(const std::vector<Tensor>& parameters, double clip_value);

}  // namespace gradus::optim
