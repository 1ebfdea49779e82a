// Reading a part of a tensor, so that its gradient costs the part's size and not the whole's, at any
// order.
#pragma once

#include <gradus/ops/internal/composed.h>

namespace gradus::detail {

/// Names some elements of a tensor, perhaps with the help of an index.
template <class T>
concept Part = requires(const T part, const Array& whole, const Array& values, const Tensor& index) {
  { part.read(whole, index) } -> std::same_as<Array>;
  part.add(values, whole, index);
};

/// The Part that `view.of(whole)` gives.
template <class View>
struct Viewed {
  View view;

  Array read(const Array& whole, const Tensor& /*index*/) const { return view.of(whole); }

  void add(const Array& values, const Array& whole, const Tensor& /*index*/) const {
    const Array part = view.of(whole);
    kernels::map(kernels::Formula::Add, {part, values}, part);
  }
};

template <Part P>
void give_part(const char* op, Backward& b, const Tensor& gradient, const P& part, const Tensor& index);

/// That part of `x`, in the graph.
template <Part P>
Tensor read_part(const char* op, const Tensor& x, const P& part, const Tensor& index = {}) {
  return record(op, wrap(part.read(array_of(x), index)), {x, saved(index)},
                [op, part, has_index = index.defined()](Backward& b) {
                  give_part(op, b, b.grad(), part, input_if(b, 1, has_index));
                });
}

/// Gives the first input a gradient that is zero outside a part.
template <Part P>
void give_part(const char* op, Backward& b, const Tensor& gradient, const P& part, const Tensor& index) {
  const bool has_index = index.defined();
  // An index may repeat, and 16-bit sums would then lose the small terms.
  Tensor& sum = running_gradient(b, 0, has_index ? compute_type(gradient.dtype()) : gradient.dtype());
  part.add(array_of(gradient), array_of(sum), index);
  if (!is_grad_enabled()) return;
  // Nothing else has seen the old sum, so the new one may have its memory.
  sum = record("add", wrap(array_of(sum)), {sum, gradient, saved(index)},
               [op, part, has_index](Backward& next) {
                 next.give(0, next.grad());
                 if (next.wants(1))
                   next.give(1, read_part(op, next.grad(), part, input_if(next, 2, has_index)));
               });
}

/// `view.of(x)`, in the graph.
template <class View>
Tensor read_view(const char* op, const Tensor& x, View view) {
  return read_part(op, x, Viewed<View>{std::move(view)});
}

}  // namespace gradus::detail
