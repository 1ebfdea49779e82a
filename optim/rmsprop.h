#pragma once

#include <gradus/optim/optimizer.h>

namespace gradus::optim {

/// Options of `RMSprop`.
struct RMSpropOptions {
  Option<double> lr = by_default(1e-2);
  Option<double> alpha = by_default(0.99);  ///< how slowly the gradient's mean square moves
  Option<double> eps = by_default(1e-8);
  Option<double> weight_decay = by_default(0.0);  ///< adds this multiple of the parameter to its gradient
  Option<double> momentum = by_default(0.0);
  Option<bool> centered = by_default(false);  ///< divides by the deviation, and not the root mean square
};

/// Divides each gradient by its running root mean square.
class RMSprop : public Optimizer {
 public:
  explicit RMSprop(const std::vector<Tensor>& parameters, const RMSpropOptions& options = {});

  /// Adds parameters with options of their own. One that is left out is as the constructor got it.
  void add_param_group(const std::vector<Tensor>& parameters, const RMSpropOptions& options = {});
};

}  // namespace gradus::optim
