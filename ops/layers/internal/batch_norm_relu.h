#pragma once

#include <gradus/ops/layers/batch_norm.h>

namespace gradus::detail {

/// `relu(batch_norm(...))`, in no more passes over memory than `batch_norm` alone.
Tensor batch_norm_relu(const Tensor& x, const Tensor& running_mean, const Tensor& running_var,
                       const BatchNormOptions& options);

}  // namespace gradus::detail
