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
  Window(const Array& view, const Array& base) : Window(view, base, base.memory_order()) {}
  Window(const Array& view, const Array& base, const Dims& order);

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

/// Whether the base of `x` is channels-last, as an op may have chosen where PyTorch's is row-major.
bool has_chosen_strides(const Tensor& x);
/// The strides that `x` would then have. Its elements are not those of `x`.
Array with_pytorch_strides(const Tensor& x);

/// Ties `result` to `source`, where it is a copy and PyTorch's is a view, or the reverse. Neither can then be
/// written to while the other lives.
Tensor as_stand_in_for(const Tensor& source, Tensor result);

/// Whether a part of the view `x` should offer its gradient straight to the base. Each write gives `x` a new
/// node, whose gradient has the size of all of `x`.
bool needs_shortcut(const Tensor& x);

/// The tensor whose graph a write to `x` goes into: its base, or else itself.
Tensor base_of(const Tensor& x);

/// Gives `base` the node of `written`, the result of a write to it, which holds the old one. So a thread
/// that meanwhile takes a view of another part finds a live node either way.
void rebase(const Tensor& base, const Tensor& written);

}  // namespace gradus::detail
