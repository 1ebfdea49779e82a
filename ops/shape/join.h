// Larger tensors from smaller ones.
#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Joins tensors along a dimension that they have. Their dtypes are promoted.
Tensor cat(const std::vector<Tensor>& tensors, Integer dim = 0);
/// Joins tensors of one shape along a new dimension.
Tensor stack(const std::vector<Tensor>& tensors, Integer dim = 0);

}  // namespace gradus
