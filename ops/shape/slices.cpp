#include <gradus/autograd/internal/part.h>
#include <gradus/autograd/profile_scope.h>
#include <gradus/ops/shape/internal/axis.h>
#include <gradus/ops/shape/join.h>
#include <gradus/ops/shape/views.h>

#include <algorithm>

namespace gradus {

using detail::Axis;
using detail::axis_of;
using detail::Slice;

namespace {

// A view with a diagonal of two dimensions as its last one.
struct Diagonal {
  int64_t row_dim;
  int64_t col_dim;
  int64_t shift;
  int64_t length;

  Array of(const Array& x) const {
    Shape shape = x.shape();
    detail::Strides strides = x.strides();
    for (const int64_t dim : {std::max(row_dim, col_dim), std::min(row_dim, col_dim)}) {
      shape.erase(dim);
      strides.erase(dim);
    }
    shape.push_back(length);
    strides.push_back(x.stride(row_dim) + x.stride(col_dim));
    return x.view(shape, strides, shift < 0 ? -shift * x.stride(row_dim) : shift * x.stride(col_dim));
  }
};

// Views of slices that follow one another and cover `x`.
std::vector<Tensor> take_all(const char* op, const Tensor& x, std::vector<Slice> slices) {
  std::vector<Tensor> parts;
  parts.reserve(slices.size());
  for (const Slice& slice : slices) parts.push_back(wrap(slice.of(array_of(x))));
  parts = record(op, std::move(parts), {x}, [op, slices = std::move(slices)](Backward& b) {
    std::vector<Tensor> grads;
    for (size_t i = 0; i < slices.size() && b.has_grad(i); ++i) grads.push_back(b.grad(i));
    if (grads.size() == slices.size())
      return b.give(0, slices[0].drops_dim ? stack(grads, slices[0].dim) : cat(grads, slices[0].dim));
    for (size_t i = 0; i < slices.size(); ++i)
      if (b.has_grad(i)) detail::give_part(op, b, 0, b.grad(i), detail::Viewed<Slice>{slices[i]}, {});
  });
  for (const Tensor& part : parts) detail::as_view_of(x, part);
  return parts;
}

}  // namespace

detail::Slice detail::clipped_slice(const Axis& axis, int64_t start, int64_t end, int64_t step) {
  const auto clipped = [&](int64_t i) {
    return std::clamp<int64_t>(i < 0 ? i + axis.size : i, 0, axis.size);
  };
  const int64_t span = clipped(end) - clipped(start);
  return {axis.dim, clipped(start), span > 0 ? (span - 1) / step + 1 : 0, step};
}

Tensor detail::take(const char* op, const Tensor& x, const Slice& slice) { return read_view(op, x, slice); }

Tensor detail::embed(const Tensor& part, const Shape& shape, const Slice& slice) {
  Array whole = kernels::filled(kernels::empty(shape, part.dtype(), part.device()), 0);
  kernels::copy(array_of(part), slice.of(whole));
  return record("embed", wrap(std::move(whole)), {part},
                [slice](Backward& b) { b.give(0, take("slice", b.grad(), slice)); });
}

Axis detail::axis_of(const char* op, const Tensor& x, int64_t dim) {
  const Shape& shape = array_of(x, op).shape();
  GRADUS_CHECK(!shape.empty(), "{}: a tensor of shape [] has no dimension {}", op, dim);
  dim = wrap_dim(op, dim, shape);
  return {dim, shape[dim]};
}

Tensor narrow(const Tensor& x, Integer dim, Integer start, Integer length) {
  const OpScope scope("narrow");
  const Axis axis = axis_of("narrow", x, dim);
  const int64_t first = start + (start < 0 ? axis.size : 0);
  GRADUS_CHECK(first >= 0 && length >= 0 && length <= axis.size - first,
               "narrow: {} positions from {} on are out of range for dimension {} of {}", length, start, dim,
               x.shape());
  return detail::take("narrow", x, {axis.dim, first, length});
}

Tensor select(const Tensor& x, Integer dim, Integer index) {
  const OpScope scope("select");
  const Axis axis = axis_of("select", x, dim);
  GRADUS_CHECK(index >= -axis.size && index < axis.size,
               "select: the index {} is out of range for dimension {} of {}", index, dim, x.shape());
  const int64_t position = index + (index < 0 ? axis.size : 0);
  return detail::take("select", x, {.dim = axis.dim, .start = position, .length = 1, .drops_dim = true});
}

Tensor slice(const Tensor& x, Integer dim, Integer start, Integer end, Integer step) {
  const OpScope scope("slice");
  const Axis axis = axis_of("slice", x, dim);
  GRADUS_CHECK(step > 0, "slice: the step {} is not positive", step);
  return detail::take("slice", x, detail::clipped_slice(axis, start, end, step));
}

Tensor diagonal(const Tensor& x, Integer offset, Integer dim1, Integer dim2) {
  const OpScope scope("diagonal");
  const Axis rows = axis_of("diagonal", x, dim1);
  const Axis cols = axis_of("diagonal", x, dim2);
  GRADUS_CHECK(rows.dim != cols.dim, "diagonal: {} and {} are the same dimension of {}", dim1, dim2,
               x.shape());
  const int64_t shift = std::clamp<int64_t>(offset, -rows.size, cols.size);
  const int64_t length =
      shift < 0 ? std::min(rows.size + shift, cols.size) : std::min(rows.size, cols.size - shift);
  return detail::read_view("diagonal", x, Diagonal{rows.dim, cols.dim, shift, length});
}

std::vector<Tensor> split(const Tensor& x, const std::vector<int64_t>& sizes, Integer dim) {
  const OpScope scope("split");
  const Axis axis = axis_of("split", x, dim);
  std::vector<Slice> parts;
  int64_t start = 0;
  for (const int64_t size : sizes) {
    GRADUS_CHECK(size >= 0 && size <= axis.size - start,
                 "split: part {}, of size {}, does not fit in dimension {} of {}", parts.size(), size, dim,
                 x.shape());
    parts.push_back({axis.dim, start, size});
    start += size;
  }
  GRADUS_CHECK(start == axis.size, "split: the sizes add up to {}, but dimension {} of {} has {}", start, dim,
               x.shape(), axis.size);
  return take_all("split", x, std::move(parts));
}

std::vector<Tensor> split(const Tensor& x, Integer size, Integer dim) {
  const OpScope scope("split");
  const Axis axis = axis_of("split", x, dim);
  GRADUS_CHECK(size > 0, "split: the size {} is not positive", size);
  std::vector<int64_t> sizes(static_cast<size_t>(axis.size / size), size);
  if (sizes.empty() || axis.size % size != 0) sizes.push_back(axis.size % size);
  return split(x, sizes, dim);
}

std::vector<Tensor> chunk(const Tensor& x, Integer chunks, Integer dim) {
  const OpScope scope("chunk");
  const Axis axis = axis_of("chunk", x, dim);
  GRADUS_CHECK(chunks > 0, "chunk: the number of chunks, {}, is not positive", chunks);
  if (axis.size == 0) return split(x, std::vector<int64_t>(static_cast<size_t>(chunks)), dim);
  return split(x, (axis.size - 1) / chunks + 1, dim);
}

std::vector<Tensor> unbind(const Tensor& x, Integer dim) {
  const OpScope scope("unbind");
  const Axis axis = axis_of("unbind", x, dim);
  std::vector<Slice> parts;
  for (int64_t i = 0; i < axis.size; ++i)
    parts.push_back({.dim = axis.dim, .start = i, .length = 1, .drops_dim = true});
  return take_all("unbind", x, std::move(parts));
}

}  // namespace gradus
