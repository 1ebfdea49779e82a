#pragma once

#include <gradus/core/dtype.h>

#include <array>
#include <compare>

namespace gradus::kernels::cuda {

/// Which of the three arrays of y = conv(x, w) is computed from the other two.
enum class ConvPass : uint8_t { Forward, InputGrad, WeightGrad };

/// All that a cuDNN plan depends on. The three arrays are dense, in one layout, and start at a
/// multiple of 16 bytes. The number of groups follows from their shapes.
struct ConvProblem {
  ConvPass pass;
  DType dtype;
  bool channels_last;
  bool tf32;
  bool accumulates;  ///< adds to the result, and does not overwrite it
  std::array<int64_t, 4> x, w, y;
  std::array<int64_t, 2> stride, dilation, padding;

  auto operator<=>(const ConvProblem&) const = default;  // NOLINT(modernize-use-nullptr): a false alarm
};

}  // namespace gradus::kernels::cuda
