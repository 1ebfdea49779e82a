#include <cmath>

#include "kernels/trial.h"

namespace gradus::testing {
namespace {

/// The parameters of one step: a few of any shape, and now and then one that threads share out.
std::vector<Shape> parameter_shapes(Trial& trial) {
  std::vector<Shape> shapes;
  for (int64_t left = trial.between(0, 4); left > 0; --left)
    shapes.push_back(trial.shape(trial.between(0, 4), 300));
  if (trial.chance(0.05)) shapes.emplace_back(201, 203);
  return shapes;
}

/// A float32 parameter may be the master of a 16-bit one, whose gradient it then takes.
Input gradient(Trial& trial, const Shape& shape, DType dtype) {
  return trial.input(shape,
                     dtype == DType::Float32 ? trial.pick({dtype, DType::Float16, DType::BFloat16}) : dtype);
}

/// An output that holds `values` at first. Its `expected` starts as those, for a plain loop to update.
Output updated(Grid values, DType dtype) {
  for (double& value : values.values) value = rounded(value, dtype);
  return {values, dtype, {8, 8}, values};
}

}  // namespace

TEST_CASE("a step of SGD") {
  for_each_trial(120, [](Trial& trial) {
    const double momentum = trial.pick({0.0, 0.9, 0.9});
    const bool nesterov = momentum != 0 && trial.chance(0.4);
    const kernels::SgdRule rule{0.1, momentum, nesterov ? 0 : trial.pick({0.0, 0.2}), trial.pick({0.0, 0.3}),
                                nesterov};
    std::vector<Output> outputs;
    std::vector<kernels::SgdSlot> slots;
    for (const Shape& shape : parameter_shapes(trial)) {
      const DType dtype = trial.pick({DType::Float32, DType::Float32, DType::Float64});
      const bool first_step = trial.chance(0.3);
      const Input grad = gradient(trial, shape, dtype);
      Output parameter = updated(trial.reals(shape), dtype);
      Output velocity = updated(first_step ? Grid(shape, kNan) : trial.reals(shape), dtype);
      for (size_t i = 0; i < grad.values.size(); ++i) {
        double& p = parameter.expected.values[i];
        double& v = velocity.expected.values[i];
        double step = grad.values[i] + rule.weight_decay * p;
        if (momentum != 0) {
          v = first_step ? step : momentum * v + (1 - rule.dampening) * step;
          step = nesterov ? step + momentum * v : v;
        }
        p -= rule.lr * step;
      }
      outputs.insert(outputs.end(), {parameter, velocity});
      slots.push_back({{}, grad.array, {}, first_step});
    }
    trial.expect(outputs, [&](Backend& backend, const Outputs& out) {
      for (size_t i = 0; i < slots.size(); ++i) {
        slots[i].parameter = out[2 * i];
        if (momentum != 0) slots[i].momentum = out[2 * i + 1];
      }
      backend.sgd_step(rule, slots);
    });
  });
}

TEST_CASE("a step of Adam") {
  for_each_trial(120, [](Trial& trial) {
    const kernels::AdamRule rule{0.01,
                                 0.9,
                                 trial.pick({0.999, 0.8}),
                                 trial.pick({1e-8, 0.1}),
                                 trial.pick({0.0, 0.3}),
                                 trial.chance(0.5)};
    const bool amsgrad = trial.chance(0.4);
    std::vector<Output> outputs;
    std::vector<kernels::AdamSlot> slots;
    for (const Shape& shape : parameter_shapes(trial)) {
      const DType dtype = trial.pick({DType::Float32, DType::Float32, DType::Float64});
      const int64_t step = trial.pick({1, 2, 1000});
      const Input grad = gradient(trial, shape, dtype);
      Output parameter = updated(trial.reals(shape), dtype);
      Output mean = updated(trial.reals(shape), dtype);
      Output square = updated(trial.reals(shape, 0.1, 2), dtype);
      Output max_square = updated(trial.reals(shape, 0.1, 2), dtype);
      for (size_t i = 0; i < grad.values.size(); ++i) {
        double& p = parameter.expected.values[i];
        double& m = mean.expected.values[i];
        double& v = square.expected.values[i];
        double& top = max_square.expected.values[i];
        const double g = grad.values[i] + (rule.decoupled ? 0 : rule.weight_decay * p);
        if (rule.decoupled) p *= 1 - rule.lr * rule.weight_decay;
        m = rule.beta1 * m + (1 - rule.beta1) * g;
        v = rule.beta2 * v + (1 - rule.beta2) * g * g;
        if (amsgrad) top = std::max(top, v);
        const double deviation = std::sqrt((amsgrad ? top : v) / (1 - std::pow(rule.beta2, step)));
        p -= rule.lr * m / (1 - std::pow(rule.beta1, step)) / (deviation + rule.eps);
      }
      outputs.insert(outputs.end(), {parameter, mean, square, max_square});
      slots.push_back({{}, grad.array, {}, {}, {}, step});
    }
    trial.expect(outputs, [&](Backend& backend, const Outputs& out) {
      for (size_t i = 0; i < slots.size(); ++i)
        slots[i] = {
            out[4 * i],   slots[i].grad, out[4 * i + 1], out[4 * i + 2], amsgrad ? out[4 * i + 3] : Array{},
            slots[i].step};
      backend.adam_step(rule, slots);
    });
  });
}

}  // namespace gradus::testing
