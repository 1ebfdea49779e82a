#pragma once

#include <gradus/autograd/tensor.h>
#include <gradus/core/function_ref.h>

namespace gradus {
namespace detail {

/// Calls `forward`, and takes the saved values from the nodes that it makes. Backward calls `again`
/// to get them back.
void run_checkpointed(const std::vector<Tensor>& inputs, FunctionRef<void()> forward,
                      std::function<void()> again);

template <class Function, class Argument>
auto checkpointed(Function function, const Argument& argument, const std::vector<Tensor>& inputs) {
  std::optional<std::decay_t<decltype(function(argument))>> result;
  run_checkpointed(
      inputs, [&] { result.emplace(function(argument)); },
      [function, argument]() mutable { function(argument); });
  return std::move(*result);
}

}  // namespace detail

/// `function(x)`, keeping only `x` for backward, which runs a copy of `function` again with the same
/// random draws and Autocast. So what it refers to must live until then. The graph is the usual
/// one: parameters that it captures get their gradients, of any order. It may return any type.
template <std::invocable<const Tensor&> Function>
auto checkpoint(Function function, const Tensor& x) {
  return detail::checkpointed(std::move(function), x, {x});
}

/// The same for a function of several tensors.
template <std::invocable<const std::vector<Tensor>&> Function>
auto checkpoint(Function function, const std::vector<Tensor>& inputs) {
  return detail::checkpointed(std::move(function), inputs, inputs);
}

}  // namespace gradus
