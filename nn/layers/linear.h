#pragma once

#include <gradus/nn/module/layer.h>

namespace gradus::nn {

/// Options of `Linear`.
struct LinearOptions {
  bool bias = true;
};

/// `linear` with a learnt weight and bias, from [.., in_features] to [.., out_features].
class Linear : public Layer {
 public:
  Linear(int64_t in_features, int64_t out_features, const LinearOptions& options = {});

  Tensor forward(const Tensor& x) override;

  Tensor weight;  ///< [out_features, in_features]
  Tensor bias;    ///< [out_features], or undefined
  GRADUS_DETAIL_MEMBERS(weight, bias)
  GRADUS_DETAIL_ARGUMENTS(weight.size(1), weight.size(0), LinearOptions{bias.defined()})
};

}  // namespace gradus::nn
