// What a list of subscripts picks from a tensor of some shape, whatever its strides.
#pragma once

#include <gradus/autograd/internal/part.h>
#include <gradus/ops/indexing/subscript.h>
#include <gradus/ops/shape/internal/axis.h>

#include <vector>

namespace gradus::detail {

/// What integers, ranges and new axes make of a tensor. A range always runs forwards here.
struct SubscriptView {
  std::vector<Slice> slices;  ///< applied in turn
  Dims new_axes;              ///< inserted afterwards, in turn
  Dims order;                 ///< the permutation that comes last, or none

  Array of(const Array& x) const;
};

/// The Part that tensors pick from a view. Its `count` dimensions from `first` on are taken as one,
/// and the index is a vector of row-major positions in that.
struct Picked {
  SubscriptView view;
  int64_t first = 0;
  int64_t count = 0;

  Array read(const Array& whole, const Tensor& positions) const;
  void write(Write how, const Array& values, const Array& whole, const Tensor& positions) const;
};

/// Subscripts, checked and resolved.
struct Selection {
  Selection(const Array& x, const std::vector<Subscript>& subscripts);

  Picked picked;
  Tensor positions;     ///< undefined if no subscript is a tensor
  int64_t choices = 1;  ///< the number of places that `positions` choose among
  Shape part_shape;     ///< in which all of `positions` take one dimension
  Dims reversed;        ///< the dimensions of that shape whose range runs backwards
  Shape shape;          ///< as the user sees it
};

}  // namespace gradus::detail
