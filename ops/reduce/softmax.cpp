#include <gradus/ops/elementwise/activation.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/reduce/reduce.h>
#include <gradus/ops/reduce/softmax.h>
#include <gradus/ops/shape/views.h>

namespace gradus {
namespace {

using kernels::SoftmaxKind;

Tensor composed_gradient(SoftmaxKind kind, const Tensor& grad, const Tensor& y, int64_t dim) {
  if (kind == SoftmaxKind::Log) return grad - exp(y) * sum(grad, dim, {.keepdim = true});
  return y * (grad - sum(y * grad, dim, {.keepdim = true}));
}

Tensor softmax_of_kind(const char* op, SoftmaxKind kind, const Tensor& x, int64_t dim) {
  const OpScope scope(op);
  if (const detail::Precision cast; cast) return softmax_of_kind(op, kind, cast.full(x), dim);
  const Array& values = detail::float_array(x, op);
  dim = wrap_dim(op, dim, values.shape());
  if (values.dim() == 0) return squeeze(softmax_of_kind(op, kind, unsqueeze(x, 0), 0));
  Array out = kernels::empty_like(values);
  kernels::backend(out).softmax(kind, values, dim, out);
  return record(op, wrap(std::move(out)), {x}, save_output, [kind, dim](Backward& b) {
    const Tensor y = b.output();
    if (is_grad_enabled())
      return b.give(0, composed_gradient(kind, detail::widened(b.grad()), detail::widened(y), dim));
    Array x_grad = kernels::empty_like(array_of(y));
    kernels::backend(x_grad).softmax_backward(kind, array_of(b.grad()), array_of(y), dim, x_grad);
    b.give(0, wrap(std::move(x_grad)));
  });
}

}  // namespace

Tensor softmax(const Tensor& x, Integer dim) {
  return softmax_of_kind("softmax", SoftmaxKind::Plain, x, dim);
}

Tensor log_softmax(const Tensor& x, Integer dim) {
  return softmax_of_kind("log_softmax", SoftmaxKind::Log, x, dim);
}

}  // namespace gradus
