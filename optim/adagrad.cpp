#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/writes/in_place.h>
#include <gradus/optim/adagrad.h>
#include <gradus/optim/internal/update_each.h>

namespace gradus::optim {
namespace {

void list_fields(AdagradOptions& options, detail::FieldVisitor visit) {
  visit("lr", &options.lr);
  visit("lr_decay", &options.lr_decay);
  visit("weight_decay", &options.weight_decay);
  visit("initial_accumulator_value", &options.initial_accumulator_value);
  visit("eps", &options.eps);
}

void rule(const Update& u, const detail::GroupOptions& of_group) {
  const auto& options = of_group.as<AdagradOptions>();
  const Tensor grad = detail::decayed_grad(u, options.weight_decay);
  const Tensor& squares = u.buffer("sum");
  if (u.step() == 1) squares.fill_(double{options.initial_accumulator_value});
  squares += square(grad);
  const double lr = options.lr / (1 + static_cast<double>(u.step() - 1) * options.lr_decay);
  axpby_(u.parameter(), -lr, grad / (sqrt(squares) += double{options.eps}), 1);
}

}  // namespace

Adagrad::Adagrad(const std::vector<Tensor>& parameters, const AdagradOptions& options)
    : Optimizer(detail::UpdateEach{"Adagrad", {"sum"}, rule}.kind(1)) {
  add_param_group(parameters, options);
}

void Adagrad::add_param_group(const std::vector<Tensor>& parameters, const AdagradOptions& options) {
  add_group(parameters, {options, list_fields});
}

}  // namespace gradus::optim
