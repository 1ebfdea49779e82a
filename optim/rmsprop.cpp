#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/writes/in_place.h>
#include <gradus/optim/internal/update_each.h>
#include <gradus/optim/rmsprop.h>

namespace gradus::optim {
namespace {

void list_fields(RMSpropOptions& options, detail::FieldVisitor visit) {
  visit("lr", &options.lr);
  visit("alpha", &options.alpha);
  visit("eps", &options.eps);
  visit("weight_decay", &options.weight_decay);
  visit("momentum", &options.momentum);
  visit("centered", &options.centered);
}

void rule(const Update& u, const detail::GroupOptions& of_group) {
  const auto& options = of_group.as<RMSpropOptions>();
  const Tensor grad = detail::decayed_grad(u, options.weight_decay);
  const double alpha = options.alpha;
  Tensor spread = axpby_(u.buffer("square_avg"), 1, (1 - alpha) * grad * grad, alpha);
  if (options.centered)  // rounding can take a steady gradient's variance below 0
    spread = clamp_min(spread - square(axpby_(u.buffer("grad_avg"), 1 - alpha, grad, alpha)), 0);
  Tensor direction = grad / (sqrt(spread) += double{options.eps});
  if (const double momentum = options.momentum; momentum > 0)
    direction = axpby_(u.buffer("momentum_buffer"), 1, direction, momentum);
  axpby_(u.parameter(), -options.lr, direction, 1);
}

}  // namespace

RMSprop::RMSprop(const std::vector<Tensor>& parameters, const RMSpropOptions& options)
    : Optimizer(detail::UpdateEach{"RMSprop", {"square_avg", "momentum_buffer", "grad_avg"}, rule}.kind(1)) {
  add_param_group(parameters, options);
}

void RMSprop::add_param_group(const std::vector<Tensor>& parameters, const RMSpropOptions& options) {
  add_group(parameters, {options, list_fields});
}

}  // namespace gradus::optim
