// Optimizers whose step is written in ops, for one parameter at a time.
#pragma once

#include <gradus/optim/custom.h>
#include <gradus/optim/internal/kind.h>

namespace gradus::detail {

/// Steps a group by calling a rule on each parameter that has a gradient.
struct UpdateEach {
  void operator()(ParameterGroup& group) const;

  /// The optimizer that does so. Every step uses the first `required_buffers`.
  OptimizerKind kind(size_t required_buffers) const {
    return {name, buffers, required_buffers, nullptr, *this};
  }

  std::string name;
  std::vector<std::string> buffers;
  std::function<void(const optim::Update&, const GroupOptions&)> rule;
};

/// The gradient, plus `decay` times the parameter.
Tensor decayed_grad(const optim::Update& update, double decay);

}  // namespace gradus::detail
