#include <gradus/autograd/fuse.h>
#include <gradus/core/internal/check.h>
#include <gradus/kernels/arrays.h>
#include <gradus/kernels/rescaling.h>
#include <gradus/ops/ops.h>
#include <gradus/optim/clip.h>
#include <gradus/optim/internal/gradients.h>

#include <cmath>

namespace gradus::optim {
namespace {

// Stacks one number for each gradient, on the device of the first.
Tensor for_each_of(const std::vector<Tensor>& grads, const auto& measure) {
  std::vector<Tensor> parts;
  parts.reserve(grads.size());
  for (const Tensor& grad : grads) parts.push_back(measure(grad).to(grads.front().device()));
  return stack(parts);
}

Tensor sum_of_squares(const std::vector<Tensor>& grads, DType dtype) {
  return sum(for_each_of(grads, [&](const Tensor& grad) {
    const detail::Array squares = kernels::empty_like(detail::array_of(grad), dtype);
    kernels::map(kernels::Formula::Square, {detail::array_of(grad)}, squares);
    return sum(detail::wrap(squares));
  }));
}

// The norm of finite gradients need not fit their own dtype, which is at most `widest`.
Tensor total_norm(const std::vector<Tensor>& grads, DType widest, double p) {
  if (p != 2 || widest == DType::Float64) {
    const auto wide_norm = [&](const Tensor& x) { return norm(x.to(DType::Float64), {}, {.p = p}); };
    return wide_norm(for_each_of(grads, wide_norm));
  }
  // Float32 nearly always does, but to learn whether it did, the host would have to wait for a GPU.
  if (grads.front().device().is_cpu()) {
    const Tensor total = sum_of_squares(grads, DType::Float32);
    const auto value = total.item<float>();
    if (value >= kernels::kShrink<float> && value <= 1 / kernels::kShrink<float>) return sqrt(total);
  }
  return sqrt(sum_of_squares(grads, DType::Float64));
}

}  // namespace

Tensor clip_grad_norm_(const std::vector<Tensor>& parameters, double max_norm,
                       const ClipNormOptions& options) {
  GRADUS_CHECK(max_norm >= 0, "clip_grad_norm_: max_norm is {}, but must be at least 0", max_norm);
  GRADUS_CHECK(options.norm_type > 0, "clip_grad_norm_: norm_type is {}, but must be positive",
               options.norm_type);
  const NoGrad no_grad;
  const std::vector<Tensor> grads = detail::distinct_gradients(parameters);
  if (grads.empty()) return zeros({});
  const detail::FuseUnlessTimed fuse;

  DType dtype = DType::Float32;
  for (const Tensor& grad : grads) dtype = promote_types(dtype, grad.dtype());
  const Tensor total = total_norm(grads, dtype, options.norm_type);
  GRADUS_CHECK(!options.error_if_nonfinite || std::isfinite(total.item<double>()),
               "clip_grad_norm_: the norm of the gradients is {}", total.item<double>());

  // Scaling by 1 costs less than waiting for a GPU to say that there is nothing to do.
  const Tensor factor = clamp_max(max_norm / (total + 1e-6), 1).to(dtype);
  for (const Tensor& grad : grads) scale_(grad, factor.to(grad.device()));
  return total.to(dtype);
}

void clip_grad_value_(const std::vector<Tensor>& parameters, double clip_value) {
  GRADUS_CHECK(clip_value >= 0, "clip_grad_value_: clip_value is {}, but must be at least 0", clip_value);
  const NoGrad no_grad;
  for (const Tensor& grad : detail::distinct_gradients(parameters)) clamp_(grad, -clip_value, clip_value);
}

}  // namespace gradus::optim
