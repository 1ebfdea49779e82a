// The optimizers' update rules, as ops on lists of parameters.
#pragma once

#include <gradus/core/array.h>

namespace gradus::kernels {

/// One parameter's share of a step. Its arrays have the same shape and device; the gradient may be narrower.
struct SgdSlot {
  detail::Array parameter;
  detail::Array grad;
  detail::Array momentum;   ///< undefined without momentum
  bool first_step = false;  ///< `momentum` is then only written
};

struct SgdRule {
  double lr;
  double momentum;
  double dampening;
  double weight_decay;
  bool nesterov;
};

struct AdamSlot {
  detail::Array parameter;
  detail::Array grad;
  detail::Array mean;
  detail::Array square;
  detail::Array max_square;  ///< undefined without AMSGrad
  int64_t step = 1;          ///< counts from 1
};

struct AdamRule {
  double lr;
  double beta1;
  double beta2;
  double eps;
  double weight_decay;
  bool decoupled;  ///< decays the parameter itself, as AdamW does, and not through its gradient
};

}  // namespace gradus::kernels
