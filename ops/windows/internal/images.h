// What convolution and pooling share.
#pragma once

#include <gradus/ops/internal/support.h>

namespace gradus::detail {

/// The values of [N, C, H, W] or [C, H, W] images.
inline const Array& image_array(const Tensor& x, const char* op) {
  const Array& values = float_array(x, op);
  GRADUS_CHECK(values.dim() == 3 || values.dim() == 4, "{}: the input {} is not [N, C, H, W] or [C, H, W]",
               op, values.shape());
  return values;
}

/// The values of [N, C, L] or [C, L] sequences.
inline const Array& sequence_array(const Tensor& x, const char* op) {
  const Array& values = float_array(x, op);
  GRADUS_CHECK(values.dim() == 2 || values.dim() == 3, "{}: the input {} is not [N, C, L] or [C, L]", op,
               values.shape());
  return values;
}

/// Uninitialised images in the kernels' own layout, with the channels innermost.
inline Array empty_images(const Shape& shape, const Array& model) {
  return kernels::empty(shape, channels_last(4), model.dtype(), model.device());
}

/// Throws unless both sides of a window's stride, size or such are at least `least`. The upper
/// limit keeps all arithmetic on them from overflowing.
template <class Size>
void check_range(const char* op, const char* role, Size size, int64_t least) {
  constexpr int64_t kLimit = int64_t{1} << 30;
  const Size2 sides = size;
  GRADUS_CHECK(sides.height >= least && sides.width >= least, "{}: the {} {} must be at least {}", op, role,
               size, least);
  GRADUS_CHECK(sides.height <= kLimit && sides.width <= kLimit, "{}: the {} {} is past the limit of 2^30", op,
               role, size);
}

}  // namespace gradus::detail
