// An optimizer's state has the names of PyTorch's nested one, joined with dots.
#include <gradus/core/internal/check.h>
#include <gradus/io/internal/state_reader.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/optim/internal/kind.h>

#include <cmath>

namespace gradus::optim {
namespace {

using detail::group_key;
using detail::OptimizerKind;
using detail::ParameterGroup;
using detail::ParameterState;
using detail::StateReader;

std::string state_key(int64_t parameter, std::string_view name) {
  return fmt::format("state.{}.{}", parameter, name);
}

// Outside "state", where a custom optimizer may have a buffer of any name.
std::string master_key(int64_t parameter) { return fmt::format("master_params.{}", parameter); }

Tensor parameter_numbers(const ParameterGroup& group, int64_t first) {
  return arange(first, first + std::ssize(group.states));
}

void read_options(StateReader& reader, const OptimizerKind& kind, size_t index,
                  detail::GroupOptions& options) {
  detail::NamedOptions stored = options.all();
  for (auto& [name, value] : stored) value = reader.number(group_key(index, name)).value_or(value);
  if (const std::string objection = kind.change(options, stored); !objection.empty())
    reader.note(fmt::format("in group {}, {}", index, objection));
}

void read_initial_lr(StateReader& reader, size_t index, ParameterGroup& group) {
  const std::string key = group_key(index, "initial_lr");
  if (!reader.has(key)) return;
  const double lr = reader.number(key).value_or(0);
  if (!std::isfinite(lr) || lr < 0)
    reader.note(fmt::format("'{}' is {}, but must be finite and at least 0", key, lr));
  group.initial_lr = lr;
}

void read_state(StateReader& reader, const OptimizerKind& kind, int64_t number, ParameterState& state) {
  const auto read = [&](const std::string& key, bool is_required) {
    const Tensor values =
        is_required || reader.has(key) ? reader.tensor(key, state.parameter.shape()) : Tensor{};
    return values.defined() ? state.fitted_copy(values) : values;
  };
  state.steps = reader.integer(state_key(number, "step")).value_or(0);
  for (size_t i = 0; i < kind.buffers.size(); ++i)
    state.buffers[i] = read(state_key(number, kind.buffers[i]), state.steps > 0 && i < kind.required_buffers);
  state.master = read(master_key(number), false);
}

void write_state(TensorMap& map, const OptimizerKind& kind, int64_t number, const ParameterState& state) {
  const auto write = [&](const std::string& key, const Tensor& values) {
    if (values.defined()) map[key] = state.fits(values) ? values.detach() : state.fitted_copy(values);
  };
  map[state_key(number, "step")] = full({}, state.steps);
  for (size_t i = 0; i < kind.buffers.size(); ++i)
    write(state_key(number, kind.buffers[i]), state.buffers[i]);
  write(master_key(number), state.master);
}

}  // namespace

TensorMap Optimizer::state_dict() const {
  TensorMap map;
  int64_t number = 0;
  for (size_t index = 0; index < state_->groups.size(); ++index) {
    const ParameterGroup& group = state_->groups[index];
    for (const auto& [name, value] : group.options.all())
      map[group_key(index, name)] = detail::stored_number(value);
    if (group.initial_lr) map[group_key(index, "initial_lr")] = detail::stored_number(*group.initial_lr);
    map[group_key(index, "params")] = parameter_numbers(group, number);
    for (const ParameterState& state : group.states) write_state(map, state_->kind, number++, state);
  }
  return map;
}

void Optimizer::load_state_dict(const TensorMap& state) {
  StateReader reader(state);
  std::vector<ParameterGroup> groups = state_->groups;
  int64_t number = 0;
  for (size_t index = 0; index < groups.size(); ++index) {
    ParameterGroup& group = groups[index];
    read_options(reader, state_->kind, index, group.options);
    read_initial_lr(reader, index, group);
    const std::string key = group_key(index, "params");
    const Tensor stored = reader.tensor(key, {group.states.size()});
    if (stored.defined() && !equal(stored.to(Device::cpu()), parameter_numbers(group, number)))
      reader.note(fmt::format("'{}' does not count up from {}", key, number));
    for (ParameterState& each : group.states) read_state(reader, state_->kind, number++, each);
  }
  reader.refuse_unread_keys();
  reader.finish(state_->kind.name);
  state_->groups = std::move(groups);
}

}  // namespace gradus::optim
