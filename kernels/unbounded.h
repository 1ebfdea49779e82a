// A float64 with an exponent of its own, for a running total that may leave the range and come back.
#pragma once

#include <gradus/kernels/host_device.h>

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace gradus::kernels {

class Unbounded {
 public:
  GRADUS_HOST_DEVICE Unbounded(double value, int64_t exponent = 0) : value_(value), exponent_(exponent) {}

  GRADUS_HOST_DEVICE explicit operator double() const { return in_units_of(0); }
  GRADUS_HOST_DEVICE bool operator==(const Unbounded& other) const {
    return value_ == other.in_units_of(exponent_);
  }

  GRADUS_HOST_DEVICE Unbounded operator*(const Unbounded& other) const {
    const double product = value_ * other.value_;
    if ((std::fabs(product) >= DBL_MIN && std::fabs(product) <= DBL_MAX) || value_ == 0)
      return {product, exponent_ + other.exponent_};
    const Unbounded a = normalised();
    const Unbounded b = other.normalised();
    return {a.value_ * b.value_, a.exponent_ + b.exponent_};
  }

  GRADUS_HOST_DEVICE Unbounded operator+(const Unbounded& other) const {
    const double sum = value_ + other.value_;
    if ((exponent_ == other.exponent_ && std::fabs(sum) <= DBL_MAX) || other.value_ == 0)
      return {sum, exponent_};
    if (value_ == 0) return other;
    const Unbounded a = normalised();
    const Unbounded b = other.normalised();
    const int64_t exponent = a.exponent_ > b.exponent_ ? a.exponent_ : b.exponent_;
    return {a.in_units_of(exponent) + b.in_units_of(exponent), exponent};
  }

 private:
  GRADUS_HOST_DEVICE Unbounded normalised() const {
    int shift = 0;
    const double fraction = std::isfinite(value_) ? std::frexp(value_, &shift) : value_;
    return {fraction, exponent_ + shift};
  }

  GRADUS_HOST_DEVICE double in_units_of(int64_t exponent) const {
    constexpr int64_t kFar = 4096;  // takes any float64 to zero or infinity
    const int64_t shift = exponent_ - exponent;
    if (shift == 0) return value_;
    return std::ldexp(value_, static_cast<int>(shift > kFar ? kFar : shift < -kFar ? -kFar : shift));
  }

  double value_;
  int64_t exponent_;
};

/// What a scan of T keeps its total in.
template <class T>
using RunningTotal = std::conditional_t<std::is_integral_v<T>, T, Unbounded>;

}  // namespace gradus::kernels
