// Maths on vectors. Highway's approximations hold on a limited range and ignore NaN; these
// wrappers give libm's answers everywhere else.
#pragma once

#include <gradus/kernels/cpu/simd/simd.h>
#include <gradus/kernels/division.h>

#include <hwy/contrib/math/math-inl.h>

#include <cmath>

GRADUS_SIMD_BEGIN

/// Applies a plain function to each lane.
template <class T, class Function>
HWY_NOINLINE Vec<T> lanewise(const Function& function, Vec<T> a, Vec<T> b = 0) {
  Lanes<T> result = lanes_of(a);
  const Lanes<T> second = lanes_of(b);
  for (size_t i = 0; i < result.size(); ++i) result[i] = function(result[i], second[i]);
  return load(result.data());
}

template <class T>
HWY_INLINE Vec<T> sqrt(Vec<T> x) {
  return hn::Sqrt(x.native);
}

/// The polynomial with these coefficients, the highest power first.
template <class T, class... Rest>
HWY_INLINE Vec<T> polynomial(Vec<T> x, T highest, Rest... rest) {
  Vec<T> sum = highest;
  ((sum = fma(sum, x, Vec<T>(rest))), ...);
  return sum;
}

template <class T>
HWY_INLINE Vec<T> exp(Vec<T> x) {
  constexpr T kOverflow = sizeof(T) == 4 ? 89 : 710;
  const Vec<T> bounded = select(abs(x) <= 2000, x, Vec<T>(-2000));  // keeps the exponent an integer
  return select(x <= kOverflow, Vec<T>(hn::Exp(kTag<T>, bounded.native)), x + kInfinity<T>);
}

// 2^n * exp(r), where n is the whole number nearest to x / ln 2. For |x| <= 87, where 2^n is a normal
// float. The coefficients of this and of tanh are those of Moshier's Cephes library.
HWY_INLINE Vec<float> exp_of_moderate(Vec<float> x) {
  using V = Vec<float>;
  constexpr float kRounder = 0x1.8p23F;  // adding it leaves a whole number in the lowest bits
  const V shifted = fma(x, V(1.44269504F), V(kRounder));
  const V n = shifted - kRounder;
  const V r = fma(n, V(2.12194440e-4F), fma(n, V(-0.693359375F), x));
  const V r2 = r * r;  // pairs of terms make a shorter chain than Horner's rule
  const V series = fma(
      fma(polynomial(r, 1.98756912e-4F, 1.39819994e-3F), r2, polynomial(r, 8.33345205e-3F, 4.16657962e-2F)),
      r2, polynomial(r, 1.66666657e-1F, 0.5F));
  const auto bits = [](V value) GRADUS_INLINE { return hn::BitCast(kTag<int32_t>, value.native); };
  return hn::BitCast(kTag<float>, hn::Add(bits(fma(series, r2, r) + 1), hn::ShiftLeft<23>(bits(shifted))));
}

HWY_INLINE Vec<float> exp(Vec<float> x) {
  const Mask<float> is_moderate = abs(x) <= 87;
  const Vec<float> fast = exp_of_moderate(x);
  if (HWY_LIKELY(is_moderate.all())) return fast;
  const bool others_vanish = (is_moderate || x < -104).all();  // as masked scores do
  return select(is_moderate, fast, others_vanish ? Vec<float>(0) : exp<float>(x));
}

// The same for |x| <= 708, by Taylor's series, whose next term is below a fiftieth of the last bit.
HWY_INLINE Vec<double> exp_of_moderate(Vec<double> x) {
  using V = Vec<double>;
  constexpr double kRounder = 0x1.8p52;
  const V shifted = fma(x, V(1.4426950408889634), V(kRounder));
  const V n = shifted - kRounder;
  const V r = fma(n, V(-0x1.a39ef35793c76p-33), fma(n, V(-0x1.62e42feep-1), x));  // ln 2, in two parts
  const V r2 = r * r;
  const V even = polynomial(r2, 1. / 479001600, 1. / 3628800, 1. / 40320, 1. / 720, 1. / 24, 1. / 2);
  const V odd = polynomial(r2, 1. / 6227020800, 1. / 39916800, 1. / 362880, 1. / 5040, 1. / 120, 1. / 6);
  const auto bits = [](V value) GRADUS_INLINE { return hn::BitCast(kTag<int64_t>, value.native); };
  return hn::BitCast(kTag<double>,
                     hn::Add(bits(fma(fma(odd, r, even), r2, r) + 1), hn::ShiftLeft<52>(bits(shifted))));
}

HWY_INLINE Vec<double> exp(Vec<double> x) {
  const Mask<double> is_moderate = abs(x) <= 708;
  const Vec<double> fast = exp_of_moderate(x);
  return HWY_LIKELY(is_moderate.all()) ? fast : select(is_moderate, fast, exp<double>(x));
}

template <class T>
HWY_INLINE Vec<T> log(Vec<T> x) {
  const Vec<T> special = select(x == 0, Vec<T>(-kInfinity<T>), select(x < 0, Vec<T>(NAN), x));
  return select(x > 0 && x < kInfinity<T>, Vec<T>(hn::Log(kTag<T>, x.native)), special);
}

template <class T>
HWY_INLINE Vec<T> log1p(Vec<T> x) {
  const Vec<T> rounded = x + 1;  // the factor below undoes this rounding
  return select(rounded == 1 || x == kInfinity<T>, x, log(rounded) * (x / (rounded - 1)));
}

template <class T>
HWY_INLINE Vec<T> tanh(Vec<T> x) {
  return select(isnan(x), x, Vec<T>(hn::Tanh(kTag<T>, x.native)));
}

HWY_INLINE Vec<float> tanh(Vec<float> x) {
  using V = Vec<float>;
  const V x2 = x * x;
  const V near_zero = fma(
      x * x2,
      polynomial(x2, -5.70498873e-3F, 2.06390888e-2F, -5.37397156e-2F, 1.33314422e-1F, -3.33332819e-1F), x);
  const V far = V(1) - V(2) / (exp_of_moderate(hn::Min((abs(x) * 2).native, V(20).native)) + 1);
  return select(abs(x) > 0.625F, V(hn::CopySignToAbs(far.native, x.native)), near_zero);
}

inline constexpr int kLargestFastAngle = 30000;

template <class T>
HWY_INLINE Vec<T> sin(Vec<T> x) {
  const Mask<T> is_small = abs(x) <= kLargestFastAngle;
  const Vec<T> fast = hn::Sin(kTag<T>, x.native);
  return is_small.all() ? fast : select(is_small, fast, lanewise([](T a, T) { return std::sin(a); }, x));
}

template <class T>
HWY_INLINE Vec<T> cos(Vec<T> x) {
  const Mask<T> is_small = abs(x) <= kLargestFastAngle;
  const Vec<T> fast = hn::Cos(kTag<T>, x.native);
  return is_small.all() ? fast : select(is_small, fast, lanewise([](T a, T) { return std::cos(a); }, x));
}

/// As in PyTorch, a negative power is cut towards zero.
inline int64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
  int64_t result = 1;
  for (; exponent > 0; exponent /= 2, base *= base)
    if (exponent % 2 == 1) result *= base;
  return result;
}

template <class T>
HWY_INLINE Vec<T> pow(Vec<T> base, Vec<T> exponent) {
  if constexpr (std::is_integral_v<T>) {
    return lanewise(integer_power, base, exponent);
  } else {
    return lanewise([](T a, T b) { return std::pow(a, b); }, base, exponent);
  }
}

#if HWY_TARGET != HWY_SCALAR  // whose one lane has no halves
// exp(exponent * log |base|) in double, which leaves all of a float's digits right.
HWY_INLINE Vec<float> pow(Vec<float> base, Vec<float> exponent) {
  using V = Vec<float>;
  constexpr hn::Half<hn::ScalableTag<float>> kHalf;
  const auto magnitude = [&](auto x, auto n) GRADUS_INLINE {
    using Wide = Vec<double>;
    const Wide power = Wide(hn::PromoteTo(kTag<double>, n)) * log(abs(Wide(hn::PromoteTo(kTag<double>, x))));
    return hn::DemoteTo(kHalf, exp(power).native);
  };
  const V size = hn::Combine(
      kTag<float>, magnitude(hn::UpperHalf(kHalf, base.native), hn::UpperHalf(kHalf, exponent.native)),
      magnitude(hn::LowerHalf(kHalf, base.native), hn::LowerHalf(kHalf, exponent.native)));
  const auto is_whole = [](V x) GRADUS_INLINE { return x == V(hn::Trunc(x.native)); };
  const Mask<float> is_odd = is_whole(exponent) && !is_whole(exponent * 0.5F);
  const V fast = select(is_odd, V(hn::CopySignToAbs(size.native, base.native)), size);
  const Mask<float> is_plain = abs(base) < kInfinity<float> && abs(exponent) < kInfinity<float> &&
                               !(exponent == 0) && (base >= 0 || is_whole(exponent));
  return is_plain.all() ? fast : select(is_plain, fast, pow<float>(base, exponent));
}
#endif

template <class T>
HWY_INLINE Vec<T> expm1(Vec<T> x) {
  const Mask<T> is_small = abs(x) <= 80;
  const Vec<T> fast = hn::Expm1(kTag<T>, select(is_small, x, Vec<T>(0)).native);
  return is_small.all() ? fast : select(is_small, fast, exp(x) - 1);
}

template <class T>
HWY_INLINE Vec<T> atan(Vec<T> x) {
  return hn::Atan(kTag<T>, x.native);
}

// erfc(x) / exp(-x^2) is nearly a polynomial in t = 1 / (1 + 0.4 |x|). This one, and that of erf, are
// minimax fits of the relative error, which is below 7e-8 until the result underflows.
HWY_INLINE Vec<float> erfc(Vec<float> x) {
  const Vec<float> t = Vec<float>(1) / fma(abs(x), Vec<float>(0.4F), Vec<float>(1));
  const Vec<float> tail = exp(-(x * x)) * t *
                          polynomial(t, 0.0414346161F, -0.141209916F, 0.0858446869F, 0.08581928F,
                                     0.0812527964F, 0.192749488F, 0.202053914F, 0.226419573F, 0.225635625F);
  return select(x < 0, Vec<float>(2) - tail, tail);
}

HWY_INLINE Vec<float> erf(Vec<float> x) {
  // Near 0, 1 - erfc(x) would cancel.
  const Vec<float> small = x * polynomial(x * x, -0.000563135992F, 0.00491753788F, -0.0267113014F,
                                          0.112801798F, -0.376123262F, 1.12837912F);
  const Vec<float> large = Vec<float>(1) - erfc(abs(x));
  return select(abs(x) < 1, small, select(x < 0, -large, large));
}

// The rare functions, and erf and erfc of float64, are libm's.
#define GRADUS_LANEWISE(function)                                \
  template <class T>                                             \
  HWY_INLINE Vec<T> function(Vec<T> x) {                         \
    return lanewise([](T a, T) { return std::function(a); }, x); \
  }
// clang-format off
GRADUS_LANEWISE(erf) GRADUS_LANEWISE(erfc) GRADUS_LANEWISE(log2) GRADUS_LANEWISE(log10)
GRADUS_LANEWISE(tan) GRADUS_LANEWISE(asin) GRADUS_LANEWISE(acos) GRADUS_LANEWISE(sinh) GRADUS_LANEWISE(cosh)
#undef GRADUS_LANEWISE

template <class T> HWY_INLINE Vec<T> floor(Vec<T> x) { return hn::Floor(x.native); }
template <class T> HWY_INLINE Vec<T> ceil(Vec<T> x) { return hn::Ceil(x.native); }
template <class T> HWY_INLINE Vec<T> rint(Vec<T> x) { return hn::Round(x.native); }
template <class T> HWY_INLINE Vec<T> trunc(Vec<T> x) { return hn::Trunc(x.native); }
// clang-format on

template <class T>
HWY_INLINE Vec<T> atan2(Vec<T> y, Vec<T> x) {
  return lanewise([](T a, T b) { return std::atan2(a, b); }, y, x);
}

template <class T>
HWY_INLINE Vec<T> truncated_remainder(Vec<T> a, Vec<T> b) {
  return lanewise(kernels::truncated_remainder<T>, a, b);
}

template <class T>
HWY_INLINE Vec<T> floored_remainder(Vec<T> a, Vec<T> b) {
  return lanewise(kernels::floored_remainder<T>, a, b);
}

template <class T>
HWY_INLINE Vec<T> floored_quotient(Vec<T> a, Vec<T> b) {
  return lanewise(kernels::floored_quotient<T>, a, b);
}

GRADUS_SIMD_END
