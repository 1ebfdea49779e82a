#pragma once

#include <gradus/optim/optimizer.h>

namespace gradus::optim {

/// Options of `SGD`.
struct SGDOptions {
  Option<double> lr = by_default(1e-3);
  Option<double> momentum = by_default(0.0);
  Option<double> dampening = by_default(0.0);     ///< the share of each gradient that the momentum leaves out
  Option<double> weight_decay = by_default(0.0);  ///< adds this multiple of the parameter to its gradient
  Option<bool> nesterov = by_default(false);      ///< needs momentum, and no dampening
};

/// Stochastic gradient descent.
class SGD : public Optimizer {
 public:
  explicit SGD(const std::vector<Tensor>& parameters, const SGDOptions& options = {});

  /// Adds parameters with options of their own. One that is left out is as the constructor got it.
  void add_param_group(const std::vector<Tensor>& parameters, const SGDOptions& options = {});
};

}  // namespace gradus::optim
