#pragma once

#include <gradus/nn/init.h>
#include <gradus/ops/creation.h>

#include <cmath>

namespace gradus::detail {

/// Starts a weight or a bias as PyTorch's layers do: uniform within 1 / sqrt(`fan_in`) of zero.
inline Tensor reset_parameter(const Tensor& parameter, int64_t fan_in) {
  const double bound = fan_in > 0 ? 1 / std::sqrt(static_cast<double>(fan_in)) : 0;
  return nn::init::uniform_(parameter, -bound, bound);
}

/// A new one that starts so.
inline Tensor new_parameter(const Shape& shape, int64_t fan_in) {
  return reset_parameter(empty(shape, {.requires_grad = true}), fan_in);
}

}  // namespace gradus::detail
