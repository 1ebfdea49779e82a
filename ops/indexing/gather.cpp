#include <gradus/ops/creation.h>
#include <gradus/ops/indexing/gather.h>
#include <gradus/ops/indexing/internal/positions.h>
#include <gradus/ops/reduce/reduce.h>
#include <gradus/ops/shape/internal/part.h>
#include <gradus/ops/shape/views.h>

#include <algorithm>

namespace gradus {

using kernels::Indexing;

Tensor detail::as_index(const char* op, const Array& x, const Tensor& index) {
  const Array& values = array_of(index, op);
  GRADUS_CHECK(
      !is_floating_point(values.dtype()) && values.dtype() != DType::Bool,
      "{}: the indices or labels {} are {}, but must be integers; convert them with to(DType::Int64)", op,
      values.shape(), values.dtype());
  check_same_device(op, x, values);
  return index.to(DType::Int64);
}

Array detail::Gathered::read(const Array& whole, const Tensor& index) const {
  Array out = kernels::empty(index.shape(), whole.memory_order(), whole.dtype(), whole.device());
  kernels::backend(out).gather(indexing, whole, array_of(index), out);
  return out;
}

void detail::Gathered::add(const Array& values, const Array& whole, const Tensor& index) const {
  kernels::backend(whole).scatter_add(indexing, values, array_of(index), whole);
}

Tensor detail::gathered(const Indexing& indexing, const Tensor& x, const Tensor& index) {
  return read_part(indexing.op, x, Gathered{indexing}, index);
}

Tensor detail::index_along(const Tensor& positions, int64_t dim, const Shape& shape) {
  Strides strides = repeated(shape.size(), 0);
  strides[dim] = positions.dim() == 1 ? positions.stride(0) : 0;
  return wrap(array_of(positions).view(shape, strides));
}

namespace {

// Throws unless `index` has the rank of `x`, and is no larger in any dimension but `free_dim`.
void check_index_fits(const char* op, const Shape& index, const char* role, const Shape& x,
                      int64_t free_dim) {
  GRADUS_CHECK(index.size() == x.size(), "{}: the index {} and the {} {} differ in rank", op, index, role, x);
  for (int64_t dim = 0; dim < x.size(); ++dim)
    GRADUS_CHECK(dim == free_dim || index[dim] <= x[dim],
                 "{}: the index {} is larger than the {} {} in dimension {}", op, index, role, x, dim);
}

// A copy of `x` that has taken in `values`, which are shaped like `index`.
Tensor scattered_into(const Indexing& indexing, const Tensor& x, const Tensor& index, const Tensor& values) {
  const Array& target = array_of(x);
  detail::check_same_device(indexing.op, target, array_of(values));
  Array out = kernels::copied(target, kernels::empty_like(target, promote_types(x.dtype(), values.dtype())));
  kernels::backend(out).scatter_add(indexing, array_of(values), array_of(index), out);
  return record(indexing.op, wrap(std::move(out)), {x, saved(index), values}, [indexing](Backward& b) {
    const Tensor& grad = b.grad();
    if (b.wants(0)) b.give(0, indexing.overwrites ? scatter(grad, indexing.dim, b.input(1), 0) : grad);
    if (b.wants(2)) b.give(2, detail::gathered({indexing.op, indexing.dim}, grad, b.input(1)));
  });
}

Tensor scatter_from(Indexing indexing, const Tensor& x, const Tensor& index, const TensorOrScalar& source) {
  const char* const op = indexing.op;
  const Array& target = array_of(x, op);
  const Tensor positions = detail::as_index(op, target, index);
  indexing.dim = wrap_dim(op, indexing.dim, target.shape());
  check_index_fits(op, index.shape(), "input", target.shape(), indexing.dim);
  Tensor values = source.tensor() != nullptr
                      ? *source.tensor()
                      : expand(full({}, source.number(), {x.dtype(), x.device()}), index.shape());
  check_index_fits(op, index.shape(), "source", array_of(values, op).shape(), -1);
  if (target.dim() == 0)
    return squeeze(scattered_into(indexing, flatten(x), flatten(positions), flatten(values)));
  for (int64_t dim = 0; dim < target.dim(); ++dim)
    if (values.size(dim) > index.size(dim)) values = narrow(values, dim, 0, index.size(dim));
  return scattered_into(indexing, x, positions, values);
}

// The shape of `x`, with as many positions along `dim` as the vector `index` has.
Shape selected_shape(const char* op, const Tensor& x, int64_t dim, const Tensor& index) {
  GRADUS_CHECK(x.dim() > 0 && index.dim() <= 1,
               "{}: the index {} must be a vector, and the input {} must have a dimension", op, index.shape(),
               x.shape());
  Shape shape = x.shape();
  shape[dim] = index.numel();
  return shape;
}

}  // namespace

Tensor gather(const Tensor& x, Integer dim, const Tensor& index) {
  const Array& values = array_of(x, "gather");
  const Tensor positions = detail::as_index("gather", values, index);
  dim = wrap_dim("gather", dim, values.shape());
  check_index_fits("gather", index.shape(), "input", values.shape(), dim);
  if (values.dim() == 0) return squeeze(gather(unsqueeze(x, 0), 0, unsqueeze(index, 0)));
  return detail::gathered({"gather", dim}, x, positions);
}

Tensor index_select(const Tensor& x, Integer dim, const Tensor& index) {
  const Tensor positions = detail::as_index("index_select", array_of(x, "index_select"), index);
  dim = wrap_dim("index_select", dim, x.shape());
  const Shape shape = selected_shape("index_select", x, dim, index);
  return detail::gathered({"index_select", dim}, x, detail::index_along(positions, dim, shape));
}

Tensor scatter(const Tensor& x, Integer dim, const Tensor& index, const TensorOrScalar& source) {
  return scatter_from({.op = "scatter", .dim = dim, .overwrites = true}, x, index, source);
}

Tensor scatter_add(const Tensor& x, Integer dim, const Tensor& index, const TensorOrScalar& source) {
  return scatter_from({"scatter_add", dim}, x, index, source);
}

Tensor index_add(const Tensor& x, Integer dim, const Tensor& index, const Tensor& source) {
  const Tensor positions = detail::as_index("index_add", array_of(x, "index_add"), index);
  dim = wrap_dim("index_add", dim, x.shape());
  const Shape shape = selected_shape("index_add", x, dim, index);
  GRADUS_CHECK(array_of(source, "index_add").shape() == shape,
               "index_add: the input {} and the index {} need a source {}, not {}", x.shape(), index.shape(),
               shape, source.shape());
  return scattered_into({"index_add", dim}, x, detail::index_along(positions, dim, shape), source);
}

Tensor one_hot(const Tensor& labels, Integer num_classes) {
  const Tensor index = unsqueeze(detail::as_index("one_hot", array_of(labels, "one_hot"), labels), -1);
  GRADUS_CHECK(num_classes > 0 || (num_classes == -1 && labels.numel() > 0),
               "one_hot: the labels {} need a positive num_classes, not {}", labels.shape(), num_classes);
  Shape shape = index.shape();
  const int64_t last = shape.size() - 1;
  shape[last] = num_classes > 0 ? int64_t{num_classes}
                                : std::clamp<int64_t>(max(index).item<int64_t>(), 0, INT64_MAX - 1) + 1;
  const Array one = kernels::filled(kernels::empty({}, DType::Int64, labels.device()), 1);
  Array out = kernels::filled(kernels::empty(shape, DType::Int64, labels.device()), 0);
  kernels::backend(out).scatter_add({"one_hot", last, "label"}, one.expanded(index.shape()), array_of(index),
                                    out);
  return wrap(std::move(out));
}

}  // namespace gradus
