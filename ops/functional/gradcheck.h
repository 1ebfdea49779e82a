#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Options of `gradcheck`.
struct GradcheckOptions {
  double eps = 1e-6;  ///< the step of the finite differences
  double atol = 1e-5;
  double rtol = 1e-3;
  bool raise_exception = true;  ///< throws an Error that names the first mismatch, or else returns false
};

/// Compares every derivative that backward gives for `function` with a central difference. The
/// inputs that require a gradient are checked, and must be float64.
bool gradcheck(const std::function<Tensor(const std::vector<Tensor>&)>& function,
               const std::vector<Tensor>& inputs, const GradcheckOptions& options = {});

}  // namespace gradus
