// What it takes to define an optimizer.
#pragma once

#include <gradus/kernels/arrays.h>
#include <gradus/optim/internal/group_options.h>
#include <gradus/optim/internal/parameter_state.h>
#include <gradus/optim/optimizer.h>

#include <algorithm>
#include <span>

namespace gradus::detail {

struct ParameterGroup {
  GroupOptions options;
  std::vector<ParameterState> states;
  std::optional<double> initial_lr{};  ///< the rate when a schedule first met the group
};

/// All that sets one optimizer apart from the others.
struct OptimizerKind {
  std::string name;
  std::vector<std::string> buffers;  ///< the names of a parameter's state tensors
  size_t required_buffers;           ///< how many of them every step uses, whatever the options
  /// What is wrong with the options, or nothing. Each is already known to be finite and at least 0.
  /// It is null if that is enough.
  std::string (*objection)(const GroupOptions&);
  std::function<void(ParameterGroup&)> update;

  /// Makes the changes, and gives what is wrong with the result, or nothing. If anything is, drop `options`.
  [[nodiscard]] std::string change(GroupOptions& options, const NamedOptions& changes) const;
};

/// What the copies of one optimizer share.
struct OptimizerState {
  OptimizerKind kind;
  std::vector<ParameterGroup> groups{};
  std::optional<GroupOptions> defaults{};  ///< the constructor's options, which later groups inherit
};

/// "param_groups.0.lr", for group 0 and "lr".
std::string group_key(size_t group, std::string_view name);

/// A number as a state_dict holds it.
Tensor stored_number(double value);

/// Steps the parameters that have a gradient, with one call of `kernel` for each device and dtype.
/// `add_state(slot, state)` completes a slot that has its parameter and gradient.
template <class Rule, class Slot>
void fused_update(ParameterGroup& group, void (kernels::Backend::*kernel)(const Rule&, std::span<const Slot>),
                  const Rule& rule, const auto& add_state) {
  std::vector<Slot> slots;
  std::vector<const ParameterState*> stepped;
  slots.reserve(group.states.size());
  stepped.reserve(group.states.size());
  for (ParameterState& state : group.states) {
    const Tensor grad = state.begin_step();
    if (!grad.defined()) continue;
    Slot& slot = slots.emplace_back();
    slot.parameter = array_of(state.weights());
    slot.grad = array_of(grad);
    add_state(slot, state);
    stepped.push_back(&state);
  }
  for (auto first = slots.begin(); first != slots.end();) {
    const Device device = first->parameter.device();
    const DType dtype = first->parameter.dtype();
    const auto last = std::partition(first, slots.end(), [&](const Slot& slot) {
      return slot.parameter.device() == device && slot.parameter.dtype() == dtype;
    });
    (kernels::backend(device).*kernel)(rule, {first, last});
    first = last;
  }
  for (const ParameterState* state : stepped) state->end_step();
}

}  // namespace gradus::detail
