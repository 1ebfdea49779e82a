#include <gradus/core/format.h>
#include <gradus/optim/internal/kind.h>
#include <gradus/optim/sgd.h>

namespace gradus::optim {
namespace {

enum Buffer : size_t { Momentum };

void list_fields(SGDOptions& options, detail::FieldVisitor visit) {
  visit("lr", &options.lr);
  visit("momentum", &options.momentum);
  visit("dampening", &options.dampening);
  visit("weight_decay", &options.weight_decay);
  visit("nesterov", &options.nesterov);
}

kernels::SgdRule rule_of(const detail::GroupOptions& of_group) {
  const auto& options = of_group.as<SGDOptions>();
  return {options.lr, options.momentum, options.dampening, options.weight_decay, options.nesterov};
}

std::string objection(const detail::GroupOptions& options) {
  const kernels::SgdRule rule = rule_of(options);
  if (!rule.nesterov || (rule.momentum > 0 && rule.dampening == 0)) return {};
  return fmt::format("nesterov needs momentum and no dampening, but they are {} and {}", rule.momentum,
                     rule.dampening);
}

void update(detail::ParameterGroup& group) {
  const kernels::SgdRule rule = rule_of(group.options);
  detail::fused_update(group, &kernels::Backend::sgd_step, rule,
                       [&](kernels::SgdSlot& slot, detail::ParameterState& state) {
                         if (rule.momentum == 0) return;
                         slot.first_step = !state.buffers[Momentum].defined();
                         slot.momentum = detail::array_of(state.buffer(Momentum));
                       });
}

}  // namespace

SGD::SGD(const std::vector<Tensor>& parameters, const SGDOptions& options)
    : Optimizer(detail::OptimizerKind{"SGD", {"momentum_buffer"}, 0, objection, update}) {
  add_param_group(parameters, options);
}

void SGD::add_param_group(const std::vector<Tensor>& parameters, const SGDOptions& options) {
  add_group(parameters, {options, list_fields});
}

}  // namespace gradus::optim
