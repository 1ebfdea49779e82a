#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/indexing/internal/selection.h>
#include <gradus/ops/shape/internal/part.h>
#include <gradus/ops/shape/rearrange.h>
#include <gradus/ops/shape/views.h>

namespace gradus {
namespace {

using detail::Picked;
using detail::Selection;

Tensor read(const Tensor& x, const Picked& picked, const Tensor& positions) {
  return positions.defined() ? detail::read_part("index", x, picked, positions)
                             : detail::read_view("index", x, picked.view);
}

// A copy of `x` with `values` in that part.
Tensor written(const Tensor& x, const Picked& picked, const Tensor& positions, const Tensor& values) {
  Array out = kernels::copied(array_of(x), kernels::empty(x.shape(), x.dtype(), x.device()));
  picked.write(array_of(values), out, positions);
  return record(
      "index_put", wrap(std::move(out)), {x, values, saved(positions)},
      [picked, has_positions = positions.defined(), shape = values.shape()](Backward& b) {
        const Tensor& grad = b.grad();
        const Tensor places = detail::input_if(b, 2, has_positions);
        if (b.wants(0))
          b.give(0, written(grad, picked, places, expand(zeros({}, {grad.dtype(), grad.device()}), shape)));
        if (b.wants(1)) b.give(1, read(grad, picked, places));
      });
}

// Whether `subscripts` are one mask of the first dimensions of `x`.
bool is_leading_mask(const std::vector<Subscript>& subscripts, const Array& x) {
  if (subscripts.size() != 1 || subscripts[0].kind() != Subscript::Kind::Tensor) return false;
  const Array& mask = array_of(subscripts[0].tensor(), "index_put");
  Shape leading = x.shape();
  while (leading.size() > mask.dim()) leading.erase(leading.size() - 1);
  return mask.dtype() == DType::Bool && mask.shape() == leading;
}

}  // namespace

Tensor index(const Tensor& x, const std::vector<Subscript>& subscripts) {
  const Selection selection(array_of(x, "index"), subscripts);
  Tensor part = read(x, selection.picked, selection.positions);
  if (!selection.reversed.empty()) part = flip(part, selection.reversed);
  return part.shape() == selection.shape ? part : reshape(part, selection.shape);
}

Tensor index_put(const Tensor& x, const std::vector<Subscript>& subscripts, const TensorOrScalar& values) {
  const Array& target = array_of(x, "index_put");
  const Tensor source =
      values.tensor() != nullptr ? *values.tensor() : full({}, values.number(), {x.dtype(), x.device()});
  detail::check_same_device("index_put", target, array_of(source, "index_put"));
  if (source.dim() == 0 && is_leading_mask(subscripts, target)) {  // then no positions are needed
    Tensor mask = subscripts[0].tensor().to(x.device());
    while (mask.dim() < x.dim()) mask = unsqueeze(mask, -1);
    return where(mask, source.to(x.dtype()), x);
  }

  const Selection selection(target, subscripts);
  GRADUS_CHECK(detail::broadcasts_to(source.shape(), selection.shape),
               "index_put: the values {} do not broadcast to the {} places", source.shape(), selection.shape);
  Tensor part = reshape(expand(source.to(x.dtype()), selection.shape), selection.part_shape);
  if (!selection.reversed.empty()) part = flip(part, selection.reversed);
  return written(x, selection.picked, selection.positions, part);
}

}  // namespace gradus
