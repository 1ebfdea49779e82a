// How views and their base see each other's writes.
//
// A view holds its base, the tensor that first had the memory. Every recorded write, to the base or through
// any view, gives the base a new node. A view whose node is older than that gets a new one when it is next
// used: a read of its Window from the base.
#pragma once

#include <gradus/autograd/node.h>

namespace gradus::detail {

/// Where a view lies in its base, and so in any tensor of the base's shape that is dense in `order`.
class Window {
 public:
  Window(const Array& view, const Array& base);

  const Dims& order() const { return order_; }
  Array of(const Array& whole) const { return whole.view(shape_, strides_, offset_); }

 private:
  Dims order_;
  Shape shape_;
  Strides strides_;
  int64_t offset_;
};

/// Ties `view`, a new result with memory of `source`, to the base of that.
Tensor as_view_of(const Tensor& source, Tensor view, ViewKind kind = ViewKind::Strided);

/// Ties `copy`, which PyTorch would have made a view, to the memory of `source`. Neither can then be written
/// to while the other lives.
Tensor as_stand_in_for(const Tensor& source, Tensor copy);

/// The tensor whose graph a write to `x` goes into: its base, or else itself.
Tensor base_of(const Tensor& x);

/// Gives `base` the node of `written`, the result of a write to it.
void rebase(const Tensor& base, const Tensor& written);

}  // namespace gradus::detail
