#pragma once

#include <gradus/kernels/backend.h>

namespace gradus::kernels {

/// A LabelLoss is minus the sum of each class's log-probability times its share. Every class has its
/// `smooth_share`, and the labelled one its `label_share` besides.
template <class T>
struct Target {
  Target(const LabelLoss& loss, int64_t classes)
      : weights(loss.weight.data<T>()),
        sharp(static_cast<T>(1 - loss.smoothing)),
        smooth(static_cast<T>(loss.smoothing / static_cast<double>(classes))) {}

  GRADUS_HOST_DEVICE T weight(int64_t index) const { return weights != nullptr ? weights[index] : 1; }
  GRADUS_HOST_DEVICE T label_share(int64_t label) const { return sharp * weight(label); }
  GRADUS_HOST_DEVICE T smooth_share(int64_t index) const { return smooth * weight(index); }

  const T* weights;  ///< may be null
  T sharp;
  T smooth;
};

}  // namespace gradus::kernels
