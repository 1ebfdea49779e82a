#pragma once

#include <gradus/optim/optimizer.h>

namespace gradus::optim {

/// Options of `Adagrad`.
struct AdagradOptions {
  Option<double> lr = by_default(1e-2);
  Option<double> lr_decay = by_default(0.0);      ///< the rate is lr / (1 + lr_decay * past steps)
  Option<double> weight_decay = by_default(0.0);  ///< the gradient gains this times the parameter
  Option<double> initial_accumulator_value = by_default(0.0);  ///< where the sum of squares starts
  Option<double> eps = by_default(1e-10);
};

/// Divides each gradient by the root of the sum of its squares so far (Duchi, Hazan and Singer, 2011).
class Adagrad : public Optimizer {
 public:
  explicit Adagrad(const std::vector<Tensor>& parameters, const AdagradOptions& options = {});

  /// Adds parameters with options of their own. One that is left out is as the constructor got it.
  void add_param_group(const std::vector<Tensor>& parameters, const AdagradOptions& options = {});
};

}  // namespace gradus::optim
