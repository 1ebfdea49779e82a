#pragma once

#include <gradus/kernels/rescaling.h>

namespace gradus::kernels::cuda {

/// A sum of squared distances. A team cannot go back over one line alone, so it keeps the sum under each
/// factor of rescaling.h at once.
template <class T>
struct Squares {
  T plain;
  T shrunk;
  T grown;

  /// It takes half the distance, which fits where the whole may not.
  __device__ static Squares of(T half_distance, T weight = 1) {
    const auto term = [&](T factor) {
      const T distance = half_distance * (2 * factor);
      return distance * weight * distance;
    };
    return {term(1), term(kShrink<T>), term(1 / kShrink<T>)};
  }

  __device__ Squares operator+(const Squares& other) const {
    return {plain + other.plain, shrunk + other.shrunk, grown + other.grown};
  }

  /// The biased variance.
  __device__ double variance(T count) const {
    const T factor = rescaling_for<T>(plain / count);
    return factor < 1 ? static_cast<double>(shrunk / count) / factor / factor : plain / count;
  }

  __device__ T inverse_deviation(T count, double eps) const {
    const T factor = rescaling_for<T>(plain / count + eps);
    return inverse_deviation_of((factor < 1 ? shrunk : factor > 1 ? grown : plain) / count, eps, factor);
  }
};

/// The mean and spread of some numbers. Adding two joins them (Chan, Golub and LeVeque, 1979), so a
/// variance takes one pass and subtracts no two large sums.
template <class T>
struct Moments {
  T count;
  T half_mean;
  Squares<T> squares;  ///< of the distances from the mean

  __device__ static Moments of(T half_value) { return {1, half_value, {}}; }

  __device__ Moments operator+(const Moments& other) const {
    if (other.count == 0) return *this;
    if (count == 0) return other;
    const T total = count + other.count;
    const T half_distance = other.half_mean - half_mean;
    const T share = other.count / total;
    return {total, half_mean + half_distance * share,
            squares + other.squares + Squares<T>::of(half_distance, count * share)};
  }
};

}  // namespace gradus::kernels::cuda
