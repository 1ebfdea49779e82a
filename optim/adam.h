#pragma once

#include <gradus/optim/optimizer.h>

#include <utility>

namespace gradus::optim {

/// Options of `Adam`.
struct AdamOptions {
  Option<double> lr = by_default(1e-3);
  /// How slowly the gradient's mean and mean square move.
  std::pair<Option<double>, Option<double>> betas{by_default(0.9), by_default(0.999)};
  Option<double> eps = by_default(1e-8);
  Option<double> weight_decay = by_default(0.0);  ///< adds this multiple of the parameter to its gradient
  Option<bool> amsgrad = by_default(false);       ///< divides by the largest mean square so far
};

/// Adam (Kingma and Ba, 2015).
class Adam : public Optimizer {
 public:
  explicit Adam(const std::vector<Tensor>& parameters, const AdamOptions& options = {});

  /// Adds parameters with options of their own. One that is left out is as the constructor got it.
  void add_param_group(const std::vector<Tensor>& parameters, const AdamOptions& options = {});
};

/// Options of `AdamW`: those of `Adam`, but for the weight decay.
struct AdamWOptions {
  Option<double> lr = by_default(1e-3);
  std::pair<Option<double>, Option<double>> betas{by_default(0.9), by_default(0.999)};
  Option<double> eps = by_default(1e-8);
  Option<double> weight_decay = by_default(1e-2);  ///< each step takes lr times this share off the parameter
  Option<bool> amsgrad = by_default(false);
};

/// Adam with decoupled weight decay (Loshchilov and Hutter, 2019).
class AdamW : public Optimizer {
 public:
  explicit AdamW(const std::vector<Tensor>& parameters, const AdamWOptions& options = {});

  /// As for `Adam`.
  void add_param_group(const std::vector<Tensor>& parameters, const AdamWOptions& options = {});
};

}  // namespace gradus::optim
