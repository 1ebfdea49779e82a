#include <gradus/core/format.h>
#include <gradus/optim/adam.h>
#include <gradus/optim/internal/kind.h>

namespace gradus::optim {
namespace {

enum Buffer : size_t { Mean, Square, MaxSquare };

detail::WrittenOptions named(const auto& options) {
  return {{"lr", options.lr},   {"beta1", options.betas.first},         {"beta2", options.betas.second},
          {"eps", options.eps}, {"weight_decay", options.weight_decay}, {"amsgrad", options.amsgrad}};
}

std::string objection(const detail::NamedOptions& options) {
  for (const char* beta : {"beta1", "beta2"})
    if (options.at(beta) >= 1) return fmt::format("{} is {}, but must be below 1", beta, options.at(beta));
  return {};
}

template <bool kDecoupled>
void update(detail::ParameterGroup& group) {
  const detail::NamedOptions& options = group.options;
  const kernels::AdamRule rule{options.at("lr"),  options.at("beta1"),        options.at("beta2"),
                               options.at("eps"), options.at("weight_decay"), kDecoupled};
  const bool amsgrad = options.at("amsgrad") != 0;
  detail::fused_update(group, &kernels::Backend::adam_step, rule,
                       [&](kernels::AdamSlot& slot, detail::ParameterState& state) {
                         slot.mean = detail::array_of(state.buffer(Mean));
                         slot.square = detail::array_of(state.buffer(Square));
                         if (amsgrad) slot.max_square = detail::array_of(state.buffer(MaxSquare));
                         slot.step = state.steps;
                       });
}

detail::OptimizerKind kind(const char* name, void (*rule)(detail::ParameterGroup&)) {
  return {name, {"exp_avg", "exp_avg_sq", "max_exp_avg_sq"}, 2, objection, rule};
}

}  // namespace

Adam::Adam(const std::vector<Tensor>& parameters, const AdamOptions& options)
    : Optimizer(kind("Adam", update<false>)) {
  add_param_group(parameters, options);
}

void Adam::add_param_group(const std::vector<Tensor>& parameters, const AdamOptions& options) {
  add_group(parameters, named(options));
}

AdamW::AdamW(const std::vector<Tensor>& parameters, const AdamWOptions& options)
    : Optimizer(kind("AdamW", update<true>)) {
  add_param_group(parameters, options);
}

void AdamW::add_param_group(const std::vector<Tensor>& parameters, const AdamWOptions& options) {
  add_group(parameters, named(options));
}

}  // namespace gradus::optim
