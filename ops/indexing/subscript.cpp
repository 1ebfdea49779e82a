#include <gradus/autograd/internal/write.h>
#include <gradus/autograd/profile_scope.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/indexing/internal/positions.h>
#include <gradus/ops/indexing/internal/selection.h>
#include <gradus/ops/shape/rearrange.h>
#include <gradus/ops/shape/views.h>

namespace gradus {
namespace {

using detail::Selection;
using detail::Write;

Tensor read(const Tensor& x, const Selection& selection) {
  Tensor part = selection.positions.defined()
                    ? detail::take_part("index", x, selection.picked, selection.positions)
                    : detail::read_view("index", x, selection.picked.view);
  if (!selection.reversed.empty()) part = flip(part, selection.reversed);
  return part.shape() == selection.shape ? part : reshape(part, selection.shape);
}

// `values` as a tensor that fills the `places` of `x`. As in Python, it may have more leading sizes of 1.
Tensor spread(const char* op, const Tensor& x, const TensorOrScalar& values, const Shape& places) {
  if (values.tensor() == nullptr) {
    detail::check_fits(op, values.number(), x.dtype());
    return expand(full({}, values.number(), {x.dtype(), x.device()}), places);
  }
  Tensor source = *values.tensor();
  const Shape given = array_of(source, op).shape();
  while (source.dim() > places.size() && source.size(0) == 1) source = source[0];
  GRADUS_CHECK(detail::broadcasts_to(source.shape(), places),
               "{}: the values {} do not broadcast to the {} places", op, given, places);
  return source.shape() == places ? source : expand(source, places);
}

void write(const char* op, const Tensor& x, const Selection& selection, const TensorOrScalar& values) {
  const OpScope scope(op);
  Tensor part = spread(op, x, values, selection.shape);
  if (part.device() != x.device()) part = part.to(x.device());
  part = reshape(part, selection.part_shape);
  if (!selection.reversed.empty()) part = flip(part, selection.reversed);
  if (selection.positions.defined())
    return detail::write_part(op, Write::Assign, x, part, selection.picked, selection.positions);
  detail::write_part(op, Write::Assign, x, part,
                     detail::Viewed<detail::SubscriptView>{selection.picked.view});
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
  const OpScope scope("index");
  return read(x, Selection(array_of(x, "index"), subscripts));
}

Tensor index_put(const Tensor& x, const std::vector<Subscript>& subscripts, const TensorOrScalar& values) {
  const OpScope scope("index_put");
  const Array& target = array_of(x, "index_put");
  if (values.tensor() != nullptr)
    detail::check_same_device("index_put", target, array_of(*values.tensor(), "index_put"));
  if ((values.tensor() == nullptr || values.tensor()->dim() == 0) && is_leading_mask(subscripts, target)) {
    Tensor mask = subscripts[0].tensor().to(x.device());  // then no positions are needed
    while (mask.dim() < x.dim()) mask = unsqueeze(mask, -1);
    return where(mask, spread("index_put", x, values, {}).to(x.dtype()), x);
  }
  const Tensor result = x.clone();
  write("index_put", result, Selection(target, subscripts), values);
  return result;
}

Tensor Tensor::index_put_(const std::vector<Subscript>& subscripts, const TensorOrScalar& values) const {
  const OpScope scope("index_put_");
  const Selection selection(array("index_put_"), subscripts);
  if (selection.positions.defined())
    detail::check_indices({"index_put_", 0}, selection.positions, selection.choices);
  write("index_put_", *this, selection, values);
  return *this;
}

Tensor Tensor::operator[](const Subscripts&& subscripts) const {
  const OpScope scope("index");
  Selection selection(array("index"), subscripts.list_);
  Tensor result = read(*this, selection);
  if (!selection.positions.defined() && selection.reversed.empty()) return result;
  subscripts.copy_ = result;
  subscripts.write_back_ = [x = *this, selection = std::move(selection)](const Tensor& values) {
    write("x[...] =", x, selection, values);
  };
  result.state_->write_back = &subscripts.write_back_;
  return result;
}

Subscripts::~Subscripts() {
  if (copy_.defined()) detail::state_of(copy_).write_back = nullptr;
}

void Tensor::operator=(const TensorOrScalar& values) && {
  constexpr const char* kOp = "x[...] =";
  const OpScope scope(kOp);
  const detail::TensorState& state = detail::state_of(*this, "=");
  GRADUS_CHECK(state.write_back != nullptr || state.base,
               "=: the left side {} is neither a variable nor a part of a tensor, so the assignment would be "
               "lost; write copy_(values), or set_grad(values) for a gradient",
               shape());
  const Tensor source = spread(kOp, *this, values, shape());
  if (state.write_back != nullptr) return (*state.write_back)(source);
  detail::write_part(kOp, Write::Assign, *this, source, detail::Whole{});
}

Tensor Tensor::written_back() const {
  if (state_->write_back != nullptr) (*state_->write_back)(*this);
  return *this;
}

}  // namespace gradus
