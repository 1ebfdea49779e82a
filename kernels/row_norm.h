#pragma once

#include <gradus/core/array.h>

#include <bit>

namespace gradus::kernels {

/// Layer norm or RMS norm. A row is `width` elements that follow one another in row-major order.
struct RowNorm {
  int64_t width;
  bool centres;  ///< subtracts each row's mean, as layer norm does
  double eps;
  detail::Array weight;  ///< [width], dense, in the compute type; may be undefined
  /// [rows, 2], dense, in the compute type: each row's mean and inverse deviation. Forward writes it.
  detail::Array statistics;

  /// A power of two after which the differences between a row's elements add up without overflow.
  double summable() const { return 0.5 / static_cast<double>(std::bit_ceil(static_cast<uint64_t>(width))); }
};

}  // namespace gradus::kernels
