#pragma once

#include <gradus/autograd/tensor.h>

#include <unordered_set>

namespace gradus::detail {

/// The gradients of `parameters` that have any elements, each once.
inline std::vector<Tensor> distinct_gradients(const std::vector<Tensor>& parameters) {
  std::vector<Tensor> grads;
  std::unordered_set<const TensorState*> seen;
  for (const Tensor& parameter : parameters) {
    Tensor grad = parameter.grad();
    if (grad.defined() && grad.numel() > 0 && seen.insert(&state_of(grad)).second)
      grads.push_back(std::move(grad));
  }
  return grads;
}

}  // namespace gradus::detail
