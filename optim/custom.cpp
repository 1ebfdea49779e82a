#include <gradus/autograd/autocast.h>
#include <gradus/autograd/grad_mode.h>
#include <gradus/core/internal/check.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/optim/internal/update_each.h>

namespace gradus {

void detail::UpdateEach::operator()(ParameterGroup& group) const {
  const NoGrad no_grad;
  const Autocast full_precision(std::nullopt);
  for (ParameterState& state : group.states) {
    if (!state.begin_step().defined()) continue;
    rule(optim::Update(*this, group.options, state), group.options);
    state.end_step();
  }
}

Tensor detail::decayed_grad(const optim::Update& update, double decay) {
  return decay == 0 ? update.grad() : update.grad() + decay * update.parameter();
}

namespace optim {
namespace {

using CustomOptions = std::map<std::string, Option<double>>;

void list_fields(CustomOptions& options, detail::FieldVisitor visit) {
  for (auto& [name, option] : options) visit(name, &option);
}

}  // namespace

Update::Update(const detail::UpdateEach& owner, const detail::GroupOptions& options,
               detail::ParameterState& state)
    : owner_(owner), options_(options), state_(state), parameter_(state.parameter) {
  if (!state.master.defined()) return;
  parameter_ = state.master.detach();  // so that the widened gradient is freed with this update
  parameter_.set_grad(state.parameter.grad().to(parameter_.dtype()));
}

int64_t Update::step() const { return state_.steps; }

double Update::option(const std::string& name) const { return options_.at(owner_.name, name); }

const Tensor& Update::buffer(const std::string& name) const {
  const auto found = std::find(owner_.buffers.begin(), owner_.buffers.end(), name);
  GRADUS_CHECK(found != owner_.buffers.end(), "{}: the buffer '{}' was not named to the constructor",
               owner_.name, name);
  return state_.buffer(static_cast<size_t>(found - owner_.buffers.begin()));
}

Custom::Custom(const std::string& name, const std::vector<Tensor>& parameters, const Options& options,
               const std::vector<std::string>& buffers, std::function<void(const Update&)> rule)
    : Optimizer(detail::UpdateEach{
          name, buffers, [rule](const Update& u, const auto& /*options*/) {
            rule(u);
          }}.kind(0)) {
  GRADUS_CHECK(rule, "{}: the rule is empty", name);
  GRADUS_CHECK(std::count(buffers.begin(), buffers.end(), "step") == 0 && !options.contains("params") &&
                   !options.contains("initial_lr"),
               "{}: the state_dict needs the buffer name 'step', and the option names 'params' and "
               "'initial_lr', for itself",
               name);
  add_param_group(parameters, options);
}

void Custom::add_param_group(const std::vector<Tensor>& parameters, const Options& options) {
  add_group(parameters, {CustomOptions(options.begin(), options.end()), list_fields});
}

}  // namespace optim
}  // namespace gradus
