#include <gradus/kernels/row_norm.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/internal/composed.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/layers/group_norm.h>
#include <gradus/ops/layers/layer_norm.h>
#include <gradus/ops/shape/views.h>

namespace gradus {
namespace {

// Each group of an image is one row to the kernel, whether the images are row-major or channels-last.
struct Groups {
  Groups(const Array& x, int64_t groups, double epsilon)
      : shape{x.size(0), groups, x.size(1) / groups, x.numel() / std::max<int64_t>(x.size(0) * x.size(1), 1)},
        order(x.permuted(detail::channels_last(x.dim())).is_contiguous() ? detail::channels_last(x.dim())
                                                                         : detail::all_dims(x.dim())),
        eps(epsilon) {}

  Array rows(const Array& images) const {
    return *kernels::dense(images, order, images.dtype()).reshaped(shape);
  }
  Array empty_like(const Array& x) const { return kernels::empty(x.shape(), order, x.dtype(), x.device()); }
  kernels::RowNorm for_kernel(const Array& statistics) const {
    return {shape[2] * shape[3], true, eps, {}, statistics};
  }

  Shape shape;
  Dims order;
  double eps;
};

Tensor normalized(const Tensor& x, const Groups& groups) {
  const Array statistics = kernels::empty({groups.shape[0] * groups.shape[1], 2}, x.dtype(), x.device());
  Array out = groups.empty_like(array_of(x));
  kernels::backend(out).row_norm(groups.for_kernel(statistics), groups.rows(array_of(x)), {},
                                 groups.rows(out));
  return record(
      "group_norm", wrap(std::move(out)), {saved(x), saved(wrap(statistics))}, [groups](Backward& b) {
        const Tensor input = b.input(0);
        if (is_grad_enabled())
          return detail::give_composed(b, {input}, [&](const std::vector<Tensor>& again) {
            return reshape(layer_norm(reshape(again[0], groups.shape), {groups.shape[2], groups.shape[3]},
                                      {.eps = groups.eps}),
                           input.shape());
          });
        Array x_grad = groups.empty_like(array_of(input));
        kernels::backend(x_grad).row_norm_backward(groups.for_kernel(array_of(b.input(1))),
                                                   groups.rows(array_of(b.grad())),
                                                   groups.rows(array_of(input)), groups.rows(x_grad), {});
        b.give(0, wrap(std::move(x_grad)));
      });
}

}  // namespace

Tensor group_norm(const Tensor& x, Integer groups, const GroupNormOptions& options) {
  const detail::ComposedScope scope("group_norm");
  const auto& [weight, bias, eps] = options;
  if (const detail::Precision cast; cast)
    return group_norm(cast.full(x), groups, {cast.full(weight), cast.full(bias), eps});
  const Array& values = detail::float_array(x, "group_norm");
  GRADUS_CHECK(values.dim() >= 2, "group_norm: the input {} is not [N, C, ...]", values.shape());
  const int64_t channels = values.size(1);
  GRADUS_CHECK(groups > 0 && channels % groups == 0,
               "group_norm: the {} channels of the input {} do not split into {} groups", channels,
               values.shape(), groups);
  GRADUS_CHECK(eps >= 0, "group_norm: eps {} is negative", eps);
  Shape per_channel = detail::repeated(values.dim(), 1);
  per_channel[1] = channels;
  const auto along_channels = [&](const char* role, const Tensor& vector) {
    detail::check_matches("group_norm", values, role, array_of(vector));
    GRADUS_CHECK(vector.shape() == Shape(channels),
                 "group_norm: the input {} has {} channels, but the {} is {}", values.shape(), channels, role,
                 vector.shape());
    return reshape(vector, per_channel);
  };

  Tensor y = normalized(detail::widened(x), Groups(values, groups, eps));
  if (weight.defined()) y = y * along_channels("weight", weight);
  if (bias.defined()) y = y + along_channels("bias", bias);
  return y.to(x.dtype());
}

}  // namespace gradus
