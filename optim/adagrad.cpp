#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/writes/in_place.h>
#include <gradus/optim/adagrad.h>
#include <gradus/optim/internal/update_each.h>

namespace gradus::optim {
namespace {

void rule(const Update& u) {
  const Tensor grad = detail::decayed_grad(u);
  const Tensor& squares = u.buffer("sum");
  if (u.step() == 1) squares.fill_(u.option("initial_accumulator_value"));
  squares += square(grad);
  const double lr = u.option("lr") / (1 + static_cast<double>(u.step() - 1) * u.option("lr_decay"));
  axpby_(u.parameter(), -lr, grad / (sqrt(squares) += u.option("eps")), 1);
}

}  // namespace

Adagrad::Adagrad(const std::vector<Tensor>& parameters, const AdagradOptions& options)
    : Optimizer(detail::UpdateEach{"Adagrad", {"sum"}, rule}.kind(1)) {
  add_param_group(parameters, options);
}

void Adagrad::add_param_group(const std::vector<Tensor>& parameters, const AdagradOptions& options) {
  add_group(parameters, {{"lr", options.lr},
                         {"lr_decay", options.lr_decay},
                         {"weight_decay", options.weight_decay},
                         {"initial_accumulator_value", options.initial_accumulator_value},
                         {"eps", options.eps}});
}

}  // namespace gradus::optim
