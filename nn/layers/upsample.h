#pragma once

#include <gradus/nn/layers/op_layer.h>
#include <gradus/ops/windows/interpolate.h>

namespace gradus::nn {

/// `interpolate`, with its options: `Upsample({.scale_factor = 2, .mode = Interpolation::Bilinear})`.
struct Upsample : detail::OptionsLayer<InterpolateOptions, interpolate> {
  explicit Upsample(const InterpolateOptions& options) : OptionsLayer(options) {}
};

}  // namespace gradus::nn
