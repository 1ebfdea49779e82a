// Which numbers a floating-point dtype holds.
#pragma once

#include <gradus/core/dtype.h>

#include <algorithm>
#include <cmath>

namespace gradus::kernels {

class FloatFormat {
 public:
  explicit FloatFormat(DType dtype)
      : digits_(dtype == DType::Float16    ? 11
                : dtype == DType::BFloat16 ? 8
                : dtype == DType::Float32  ? 24
                                           : 53),
        max_exponent_(dtype == DType::Float16   ? 15
                      : dtype == DType::Float64 ? 1023
                                                : 127) {}

  double largest() const { return std::ldexp(2 - gap_at(1), max_exponent_); }
  /// Up to this one, it holds every integer.
  int64_t last_exact_integer() const { return int64_t{1} << digits_; }

  double nearest(double x) const { return std::rint(x / gap_at(x)) * gap_at(x); }
  double at_least(double x) const { return std::ceil(x / gap_at(x)) * gap_at(x); }
  double below(double x) const { return -at_least(std::nextafter(-x, HUGE_VAL)); }

 private:
  double gap_at(double x) const {
    const int least = 1 - max_exponent_;
    return std::ldexp(1.0, (x == 0 ? least : std::max(std::ilogb(x), least)) - digits_ + 1);
  }

  int digits_;
  int max_exponent_;
};

}  // namespace gradus::kernels
