#include <gradus/autograd/grad.h>
#include <gradus/autograd/internal/escapes.h>
#include <gradus/autograd/internal/goals.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/functional/derivatives.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/shape/join.h>
#include <gradus/ops/shape/views.h>

namespace gradus {
namespace {

// `x` as a variable of its own, so that other uses of it inside a function count as constants.
Tensor variable(const char* op, const Tensor& x, const DerivativeOptions& options) {
  detail::float_array(x, op);
  return options.create_graph && x.requires_grad() ? view(x, x.shape()) : x.detach().requires_grad_();
}

// `f(x)`. If its graph does not lead to `x`, that must be because it does not depend on it.
Tensor evaluated(const char* op, const TensorFunction& f, const Tensor& x) {
  Tensor y = f(x);
  detail::float_array(y, op);
  GRADUS_CHECK(
      !detail::may_have_escaped(x, y) || detail::leads_to(y, x),
      "{}: the function takes its input out of the graph, by item(), to_vector(), data_ptr(), detach(), "
      "NoGrad or a derivative without create_graph, so the result would be all zeros; write it in ops, "
      "or give it a gradient with record",
      op);
  return y;
}

// The gradient for `seed`, which is zero if `y` does not depend on `x`.
Tensor pulled_back(const Tensor& y, const Tensor& x, const Tensor& seed, bool create_graph) {
  if (!y.requires_grad()) return zeros_like(x);
  const Tensor gradient = grad(y, {x}, {{seed}, true, create_graph, true})[0];
  return gradient.defined() ? gradient : zeros_like(x);
}

Tensor jacobian_of(const Tensor& y, const Tensor& x, bool create_graph) {
  Shape shape = y.shape();
  for (const int64_t size : x.shape()) shape.push_back(size);
  if (y.numel() == 0) return zeros(shape, {x.dtype(), x.device()});
  std::vector<Tensor> rows;
  for (int64_t i = 0; i < y.numel(); ++i) {
    const Tensor seed = zeros(y.numel(), {y.dtype(), y.device()});
    seed[i].fill_(1);
    rows.push_back(flatten(pulled_back(y, x, reshape(seed, y.shape()), create_graph)));
  }
  return reshape(stack(rows), shape);
}

}  // namespace

Tensor jacobian(const TensorFunction& f, const Tensor& x, const DerivativeOptions& options) {
  const GradMode recording(true);
  const Tensor input = variable("jacobian", x, options);
  return jacobian_of(evaluated("jacobian", f, input), input, options.create_graph);
}

Tensor hessian(const TensorFunction& f, const Tensor& x, const DerivativeOptions& options) {
  const GradMode recording(true);
  const Tensor input = variable("hessian", x, options);
  const Tensor y = evaluated("hessian", f, input);
  GRADUS_CHECK(y.numel() == 1, "hessian: the function gives {}, not a single number", y.shape());
  return jacobian_of(pulled_back(y, input, {}, true), input, options.create_graph);
}

OutputAndTangent jvp(const TensorFunction& f, const Tensor& x, const Tensor& direction,
                     const DerivativeOptions& options) {
  const GradMode recording(true);
  const Tensor input = variable("jvp", x, options);
  GRADUS_CHECK(array_of(direction, "jvp").shape() == x.shape(),
               "jvp: the input is {}, but the direction is {}", x.shape(), direction.shape());
  const Tensor y = evaluated("jvp", f, input);
  // A gradient is linear in its seed, with the transposed Jacobian as the map. Its own gradient undoes the
  // transpose.
  const Tensor seed = zeros_like(y, {.requires_grad = true});
  const Tensor tangent =
      pulled_back(pulled_back(y, input, seed, true), seed, direction, options.create_graph);
  return {options.create_graph ? y : y.detach(), tangent};
}

}  // namespace gradus
