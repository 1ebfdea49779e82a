#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/internal/precision.h>
#include <gradus/ops/internal/support.h>
#include <gradus/ops/layers/group_norm.h>
#include <gradus/ops/layers/layer_norm.h>
#include <gradus/ops/shape/views.h>

namespace gradus {

Tensor group_norm(const Tensor& x, Integer groups, const GroupNormOptions& options) {
  const OpScope scope("group_norm");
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

  const int64_t length = values.numel() / std::max<int64_t>(values.size(0) * groups, 1);
  Tensor y =
      reshape(layer_norm(reshape(detail::widened(x), {values.size(0), groups, length}), length, {.eps = eps}),
              values.shape());
  if (weight.defined()) y = y * along_channels("weight", weight);
  if (bias.defined()) y = y + along_channels("bias", bias);
  return y.to(x.dtype());
}

}  // namespace gradus
