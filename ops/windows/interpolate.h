#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// How `interpolate` finds the values between its input's.
enum class Interpolation : uint8_t {
  Nearest,       ///< the position at or before, as PyTorch's "nearest"
  NearestExact,  ///< the nearest centre
  Linear,        ///< for [N, C, L]
  Bilinear,      ///< for [N, C, H, W]
  Bicubic,       ///< for [N, C, H, W]
  Trilinear,     ///< for [N, C, D, H, W]
};

/// How much `interpolate` enlarges: `2` for all dimensions, or `{2, 1.5}` for each.
struct ScaleFactor {
  ScaleFactor() = default;
  ScaleFactor(double all) : factors{all} {}
  ScaleFactor(std::initializer_list<double> each) : factors(each) {}

  std::vector<double> factors;
};

/// Options of `interpolate`, which takes either a size or a scale factor.
struct InterpolateOptions {
  Shape size{};  ///< of the dimensions after the channels; one number serves them all
  ScaleFactor scale_factor{};
  Interpolation mode = Interpolation::Nearest;
  bool align_corners = false;  ///< lines up the centres of the corner elements, and not their outer edges
};

/// Resizes the dimensions of [N, C, ...] that follow the channels.
Tensor interpolate(const Tensor& x, const InterpolateOptions& options);

}  // namespace gradus
