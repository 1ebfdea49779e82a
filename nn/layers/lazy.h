// Layers that take their input's width from the first input, or from a loaded state. Until then
// their weight has a width of 0. It grows in place, so an optimizer made earlier keeps working. A bias
// that is given values meanwhile keeps them. To give the weight any is an error, as it has no room for them.
#pragma once

#include <gradus/nn/layers/conv.h>
#include <gradus/nn/layers/linear.h>

namespace gradus::nn {

/// `Linear` without `in_features`.
class LazyLinear : public Linear {
 public:
  explicit LazyLinear(int64_t out_features, const LinearOptions& options = {});

  Tensor forward(const Tensor& x) override;
};

/// `Conv2d` without `in_channels`.
class LazyConv2d : public Conv2d {
 public:
  LazyConv2d(int64_t out_channels, Size2 kernel_size, const Conv2dOptions& options = {});

  Tensor forward(const Tensor& x) override;

 private:
  int64_t groups_;
};

}  // namespace gradus::nn
