// A slice, and its transpose: putting values into a tensor of zeros.
#pragma once

#include <gradus/ops/internal/support.h>

namespace gradus::detail {

/// One dimension of a tensor, counted from the front.
struct Axis {
  int64_t dim;
  int64_t size;
};

/// Throws if `x` has no such dimension.
Axis axis_of(const char* op, const Tensor& x, int64_t dim);

/// `length` positions of one dimension, which lie inside it.
struct Slice {
  int64_t dim;
  int64_t start;
  int64_t length;
  int64_t step = 1;
  bool drops_dim = false;  ///< as `select` does

  Array of(const Array& x) const {
    return drops_dim ? x.selected(dim, start) : x.sliced(dim, start, length, step);
  }
};

/// Python's `start:end:step` of that axis, for a positive step.
Slice clipped_slice(const Axis& axis, int64_t start, int64_t end, int64_t step);

/// That view of `x`, in the graph.
Tensor take(const char* op, const Tensor& x, const Slice& slice);

/// Zeros of `shape`, with `part` in the slice.
Tensor embed(const Tensor& part, const Shape& shape, const Slice& slice);

}  // namespace gradus::detail
