#include <gradus/core/internal/check.h>
#include <gradus/nn/layers/internal/new_parameter.h>
#include <gradus/nn/layers/linear.h>
#include <gradus/ops/linalg/matmul.h>

namespace gradus::nn {

Linear::Linear(int64_t in_features, int64_t out_features, const LinearOptions& options) {
  GRADUS_CHECK(in_features >= 0 && out_features >= 0, "Linear: cannot go from {} to {} features", in_features,
               out_features);
  weight = detail::new_parameter({out_features, in_features}, in_features);
  if (options.bias) bias = detail::new_parameter({out_features}, in_features);
}

Tensor Linear::forward(const Tensor& x) { return linear(x, weight, bias); }

}  // namespace gradus::nn
