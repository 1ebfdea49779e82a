#include <gradus/core/format.h>
#include <gradus/optim/internal/kind.h>
#include <gradus/optim/sgd.h>

namespace gradus::optim {
namespace {

enum Buffer : size_t { Momentum };

kernels::SgdRule rule_of(const detail::NamedOptions& options) {
  return {options.at("lr"), options.at("momentum"), options.at("dampening"), options.at("weight_decay"),
          options.at("nesterov") != 0};
}

std::string objection(const detail::NamedOptions& options) {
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
  add_group(parameters, {{"lr", options.lr},
                         {"momentum", options.momentum},
                         {"dampening", options.dampening},
                         {"weight_decay", options.weight_decay},
                         {"nesterov", options.nesterov}});
}

}  // namespace gradus::optim
