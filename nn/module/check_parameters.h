#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus::nn {

/// Throws unless every leaf that `loss` would give a gradient is among `parameters`. The message lists
/// the others, which an optimizer of these parameters would never train.
void check_parameters(const Tensor& loss, const std::vector<Tensor>& parameters);

}  // namespace gradus::nn
