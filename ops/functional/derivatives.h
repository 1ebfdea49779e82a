// Whole derivatives of a function, built on `grad`. They work under NoGrad too.
#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Options of `jacobian`, `hessian` and `jvp`.
struct DerivativeOptions {
  bool create_graph = false;  ///< keeps the result in the graph, so that it has gradients itself
};

/// A function of one tensor.
using TensorFunction = std::function<Tensor(const Tensor&)>;

/// The derivative of each element of `f(x)` by each of `x`, shaped as the one and then the other. It
/// takes a backward pass for each element of `f(x)`.
Tensor jacobian(const TensorFunction& f, const Tensor& x, const DerivativeOptions& options = {});

/// The second derivatives of the single number `f(x)`, shaped as `x` twice over.
Tensor hessian(const TensorFunction& f, const Tensor& x, const DerivativeOptions& options = {});

/// What `jvp` returns.
struct OutputAndTangent {
  Tensor output;
  Tensor tangent;
};

/// `f(x)`, and its rate of change as `x` moves along `direction`: the Jacobian times that vector. It
/// takes two backward passes.
OutputAndTangent jvp(const TensorFunction& f, const Tensor& x, const Tensor& direction,
                     const DerivativeOptions& options = {});

}  // namespace gradus
