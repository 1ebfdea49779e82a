#pragma once

#include <gradus/ops/operand.h>

namespace gradus::detail {

/// uint8 pixels as float32 in [0, 1].
inline Tensor unit_pixels(const Tensor& bytes) { return bytes.to(DType::Float32) /= 255; }

}  // namespace gradus::detail
