#pragma once

#include <limits>
#include <type_traits>

namespace gradus::kernels::cuda {

/// Whether `a` is strictly larger than `b`, or with `smallest` smaller. NaN beats every number.
template <class T>
__device__ bool beats(T a, T b, bool smallest = false) {
  if constexpr (std::is_floating_point_v<T>) {
    if (a != a) return b == b;
  }
  return smallest ? a < b : a > b;
}

/// The value that beats no other.
template <class T>
__device__ T sure_loser(bool smallest = false) {
  using Limits = std::numeric_limits<T>;
  if constexpr (Limits::has_infinity) {
    return smallest ? Limits::infinity() : -Limits::infinity();
  } else {
    return smallest ? Limits::max() : Limits::min();
  }
}

}  // namespace gradus::kernels::cuda
