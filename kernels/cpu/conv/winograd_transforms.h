// Winograd's minimal filtering (Lavin and Gray, 2015), in one dimension and on vectors.
//
// A product of two polynomials, with 6 coefficients in all, follows from their values at 6 points:
// 6 multiplications. Transposed, that gives 7 - r outputs of a filter of r taps. The points are 0,
// +-a, +-b and infinity, with a and b chosen to keep the rounding error near that of a plain sum.
#pragma once

#include <gradus/kernels/cpu/simd/simd.h>

GRADUS_SIMD_BEGIN
namespace winograd {

inline constexpr size_t kPoints = 6;
inline constexpr float kA = 0.625F;
inline constexpr float kB = 1.5F;
inline constexpr float kA2 = kA * kA;
inline constexpr float kB2 = kB * kB;

using V = Vec<float>;
template <size_t kCount>
using Line = std::array<V, kCount>;

constexpr float power(float base, size_t exponent) {
  return exponent == 0 ? 1 : base * power(base, exponent - 1);
}

/// A polynomial's values at the points.
struct Evaluate {
  template <size_t kTerms>
  HWY_INLINE Line<kPoints> operator()(const Line<kTerms>& terms) const {
    Line<kPoints> values;
    values[0] = terms[0];
    values[5] = terms[kTerms - 1];
    GRADUS_UNROLL
    for (size_t pair = 0; pair < 2; ++pair) {
      const float point = pair == 0 ? kA : kB;
      V even = terms[0];
      V odd = terms[1];
      GRADUS_UNROLL
      for (size_t i = 2; i < kTerms; ++i) {
        V& half = i % 2 == 0 ? even : odd;
        half = fma(terms[i], V(power(point, i - i % 2)), half);
      }
      values[1 + 2 * pair] = fma(odd, V(point), even);
      values[2 + 2 * pair] = fma(odd, V(-point), even);
    }
    return values;
  }
};

/// The transpose of Evaluate.
template <size_t kTerms>
struct Collect {
  HWY_INLINE Line<kTerms> operator()(const Line<kPoints>& values) const {
    const Line<2> at_a{values[1] + values[2], values[1] - values[2]};
    const Line<2> at_b{values[3] + values[4], values[3] - values[4]};
    Line<kTerms> terms;
    GRADUS_UNROLL
    for (size_t i = 0; i < kTerms; ++i) {
      const V from_a = i == 0            ? at_a[0] + values[0]
                       : i == kTerms - 1 ? fma(at_a[i % 2], V(power(kA, i)), values[5])
                                         : at_a[i % 2] * power(kA, i);
      terms[i] = fma(at_b[i % 2], V(power(kB, i)), from_a);
    }
    return terms;
  }
};

/// The transpose of Lagrange's interpolation, without its denominators.
struct Spread {
  HWY_INLINE Line<kPoints> operator()(const Line<kPoints>& x) const {
    const V even_a = fma(x[2], V(-kB2), x[4]);
    const V odd_a = fma(x[1], V(-kB2), x[3]);
    const V even_b = fma(x[2], V(-kA2), x[4]);
    const V odd_b = fma(x[1], V(-kA2), x[3]);
    return {fma(x[0], V(kA2 * kB2), fma(x[2], V(-kA2 - kB2), x[4])),
            fma(odd_a, V(kA), even_a),
            fma(odd_a, V(-kA), even_a),
            fma(odd_b, V(kB), even_b),
            fma(odd_b, V(-kB), even_b),
            fma(x[1], V(kA2 * kB2), fma(x[3], V(-kA2 - kB2), x[5]))};
  }
};

/// Those denominators for each of the 36 points of two dimensions, inverted. The weights carry them.
inline constexpr std::array<float, kPoints* kPoints> kScales = [] {
  constexpr double kAtA = 2.0 * kA2 * (kA2 - kB2);
  constexpr double kAtB = 2.0 * kB2 * (kB2 - kA2);
  constexpr std::array<double, kPoints> kDenominators{kA2 * kB2, kAtA, kAtA, kAtB, kAtB, 1};
  std::array<float, kPoints * kPoints> scales{};
  for (size_t i = 0; i < scales.size(); ++i)
    scales[i] = static_cast<float>(1 / (kDenominators[i / kPoints] * kDenominators[i % kPoints]));
  return scales;
}();

/// Applies a transform down the columns and then along the rows of a square, from `read(index)` to
/// `write(index, value)`. Both count in row-major order.
template <size_t kSide, class Transform, class Read, class Write>
HWY_INLINE void transform_square(Transform transform, const Read& read, const Write& write) {
  using Result = decltype(transform(Line<kSide>{}));
  constexpr size_t kResultSide = std::tuple_size_v<Result>;
  std::array<Result, kSide> columns;
  Line<kSide> line;
  GRADUS_UNROLL
  for (size_t j = 0; j < kSide; ++j) {
    GRADUS_UNROLL
    for (size_t i = 0; i < kSide; ++i) line[i] = read(i * kSide + j);
    columns[j] = transform(line);
  }
  GRADUS_UNROLL
  for (size_t i = 0; i < kResultSide; ++i) {
    GRADUS_UNROLL
    for (size_t j = 0; j < kSide; ++j) line[j] = columns[j][i];
    const Result row = transform(line);
    GRADUS_UNROLL
    for (size_t j = 0; j < kResultSide; ++j) write(i * kResultSide + j, row[j]);
  }
}

}  // namespace winograd
GRADUS_SIMD_END
