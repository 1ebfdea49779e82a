#include <gradus/ops/arithmetic.h>
#include <gradus/ops/compare.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/gather_scatter.h>
#include <gradus/ops/indexing.h>
#include <gradus/ops/rearrange.h>
#include <gradus/ops/subscript.h>
#include <gradus/ops/views.h>

#include <algorithm>

namespace gradus {
namespace {

using Kind = Subscript::Kind;

bool is_mask(const Subscript& subscript) {
  return subscript.kind() == Kind::Tensor && array_of(subscript.tensor(), "index").dtype() == DType::Bool;
}

// How many dimensions an ellipsis stands for.
int64_t spare_dims(const Shape& shape, const std::vector<Subscript>& subscripts) {
  GRADUS_CHECK(std::ranges::count(subscripts, Kind::Ellipsis, &Subscript::kind) <= 1,
               "index: there is more than one ellipsis");
  int64_t taken = 0;
  for (const Subscript& subscript : subscripts)
    if (subscript.kind() != Kind::NewAxis && subscript.kind() != Kind::Ellipsis)
      taken += is_mask(subscript) ? subscript.tensor().dim() : 1;
  GRADUS_CHECK(taken <= shape.size(), "index: the subscripts take {} dimensions, but the tensor is {}", taken,
               shape);
  return shape.size() - taken;
}

Tensor in_range(const Tensor& x, int64_t dim, const Range& range) {
  const auto& [start, stop, step] = range;
  GRADUS_CHECK(step != 0, "index: a range has the step 0");
  if (step > 0) return slice(x, dim, start.value_or(0), stop.value_or(INT64_MAX), step);
  // Position i of x is position -1 - i of its mirror image, counted from either end.
  return slice(flip(x, dim), dim, start ? -1 - *start : 0, stop ? -1 - *stop : INT64_MAX,
               -std::max<int64_t>(step, -INT64_MAX));
}

// Takes the subscripts in turn. All but tensors make a view at once; the tensors are read together at the
// end.
class Reader {
 public:
  Reader(const Tensor& x, const std::vector<Subscript>& subscripts) : x_(x) {
    const Shape shape = array_of(x, "index").shape();
    const int64_t spare = spare_dims(shape, subscripts);
    for (const Subscript& subscript : subscripts) {
      if (subscript.kind() == Kind::Integer) {
        const int64_t position = *subscript.range().start;
        GRADUS_CHECK(position >= -x_.size(dim_) && position < x_.size(dim_),
                     "index: the index {} is out of range for a dimension of size {} of {}", position,
                     x_.size(dim_), shape);
        x_ = select(x_, dim_, position);
      } else if (subscript.kind() == Kind::Range) {
        x_ = in_range(x_, dim_++, subscript.range());
      } else if (subscript.kind() == Kind::NewAxis) {
        x_ = unsqueeze(x_, dim_++);
      } else if (subscript.kind() == Kind::Ellipsis) {
        dim_ += spare;
      } else {
        const Tensor tensor = subscript.tensor().to(x.device());
        is_mask(subscript) ? take_mask(tensor) : take_indices(tensor);
      }
    }
  }

  Tensor result() const {
    if (picks_.empty()) return x_;
    // The picked dimensions become one. It stands where they did, or in front if they lie apart.
    const int64_t count = std::ssize(picks_);
    const int64_t first = picks_.back().dim - picks_.front().dim < count ? picks_.front().dim : 0;
    Dims order = detail::all_dims(x_.dim());
    for (int64_t i = 0; i < count; ++i) {
      const int64_t dim = picks_[static_cast<size_t>(i)].dim;
      order.erase(dim);
      order.insert(first + i, dim);
    }
    const Tensor source = flatten(permute(x_, order), first, first + count - 1);
    const Tensor positions = merged_positions();
    Shape shape = source.shape();
    shape[first] = positions.numel();
    const Tensor picked =
        detail::gathered({"index", first}, source, detail::index_along(flatten(positions), first, shape));
    shape.erase(first);
    for (int64_t i = 0; i < positions.dim(); ++i) shape.insert(first + i, positions.size(i));
    return reshape(picked, shape);
  }

 private:
  struct Pick {
    int64_t dim;
    Tensor positions;
  };

  void take_indices(const Tensor& indices) {
    GRADUS_CHECK(indices.dtype() != DType::UInt8,
                 "index: a uint8 tensor could be a mask or indices; convert it to bool or int64");
    const Tensor positions = detail::as_index("index", array_of(x_), indices);
    const int64_t size = x_.size(dim_);
    picks_.push_back({dim_++, where((positions < 0) * (positions >= -size), positions + size, positions)});
  }

  void take_mask(const Tensor& mask) {
    Shape covered;
    for (int64_t i = 0; i < mask.dim(); ++i) covered.push_back(x_.size(dim_ + i));
    GRADUS_CHECK(mask.shape() == covered,
                 "index: the mask {} does not match the dimensions {} that it covers", mask.shape(), covered);
    x_ = mask.dim() == 0 ? unsqueeze(x_, dim_) : flatten(x_, dim_, dim_ + mask.dim() - 1);
    picks_.push_back({dim_++, detail::repeated_positions(flatten(mask))});
  }

  Tensor merged_positions() const {
    if (picks_.size() == 1) return picks_.front().positions;
    Tensor merged = zeros({}, {DType::Int64, x_.device()});
    for (const auto& [dim, positions] : picks_) {
      detail::broadcast_shapes("index", merged.shape(), positions.shape());
      // Too large an index would land in the next row, so a gather checks each against its own dimension.
      const Tensor checked =
          detail::gathered({"index", 0}, arange(x_.size(dim), {.device = x_.device()}), flatten(positions));
      merged = merged * x_.size(dim) + reshape(checked, positions.shape());
    }
    return merged;
  }

  Tensor x_;
  int64_t dim_ = 0;
  std::vector<Pick> picks_;
};

}  // namespace

Tensor index(const Tensor& x, const std::vector<Subscript>& subscripts) {
  return Reader(x, subscripts).result();
}

Tensor index_put(const Tensor& x, const std::vector<Subscript>& subscripts, const TensorOrScalar& values) {
  const Array& target = array_of(x, "index_put");
  const Tensor places = index(reshape(arange(x.numel(), {.device = x.device()}), x.shape()), subscripts);
  if (values.tensor() == nullptr) return reshape(scatter(flatten(x), 0, flatten(places), values), x.shape());
  const Tensor& source = *values.tensor();
  detail::check_same_device("index_put", target, array_of(source, "index_put"));
  GRADUS_CHECK(detail::broadcasts_to(source.shape(), places.shape()),
               "index_put: the values {} do not broadcast to the {} places", source.shape(), places.shape());
  return reshape(
      scatter(flatten(x), 0, flatten(places), flatten(expand(source.to(x.dtype()), places.shape()))),
      x.shape());
}

}  // namespace gradus
