// A sum that leaves its type's range is taken again, of terms multiplied by a power of two. That is
// exact, so the result is the one that a wider exponent would give.
#pragma once

#include <gradus/kernels/host_device.h>

#include <cmath>

namespace gradus::kernels {

/// After this factor, the largest numbers can be squared and summed. After its inverse, so can the least.
template <class T>
inline constexpr T kShrink = static_cast<T>(sizeof(T) == 4 ? 0x1p-80 : 0x1p-600);

/// The factor that distances need, going by the variance plus eps that they gave without one. It is
/// nearly always 1.
template <class T>
GRADUS_HOST_DEVICE T rescaling_for(double spread) {
  const auto rounded = static_cast<T>(spread);
  if (!std::isfinite(rounded)) return kShrink<T>;
  return rounded < kShrink<T> ? 1 / kShrink<T> : 1;
}

/// 1 / sqrt(variance + eps), from the variance of distances that were multiplied by `factor`.
template <class T>
GRADUS_HOST_DEVICE T inverse_deviation_of(double scaled_variance, double eps, T factor) {
  return factor / std::sqrt(static_cast<T>(scaled_variance + eps * factor * factor));
}

}  // namespace gradus::kernels
