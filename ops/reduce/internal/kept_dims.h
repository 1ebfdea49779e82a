// The shapes of a reduction, for every op that is one.
#pragma once

#include <gradus/ops/internal/support.h>
#include <gradus/ops/reduce/reduce.h>

namespace gradus::detail {

struct ReducedShape {
  /// Checks `dims` against `shape`. No dims at all stand for every one.
  ReducedShape(const char* op, const Shape& shape, const Dims& dims, const ReduceOptions& options);

  Shape kept;         ///< the input's shape, with 1 where it is reduced
  Shape result;       ///< that, or without those dimensions
  int64_t count = 1;  ///< how many elements go into each result
};

/// `x` as a matrix, with a row for each result.
Tensor as_reduced_rows(const Tensor& x, const ReducedShape& shapes);

}  // namespace gradus::detail
