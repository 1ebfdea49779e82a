#include <gradus/core/internal/check.h>
#include <gradus/core/shape.h>

#include <algorithm>
#include <numeric>
#include <ostream>

namespace gradus {

Shape::Shape(const std::vector<int64_t>& values) : size_(std::ssize(values)) {
  GRADUS_CHECK(size_ <= kMaxDims, "Shape: {} dimensions are more than the limit of {}", size_, kMaxDims);
  std::copy(values.begin(), values.end(), begin());
}

void Shape::insert(int64_t index, int64_t value) {
  GRADUS_CHECK(size_ < kMaxDims, "Shape: one more dimension than {} is past the limit of {}", *this,
               kMaxDims);
  GRADUS_CHECK(index >= 0 && index <= size_, "Shape: there is no position {} in {}", index, *this);
  for (int64_t i = size_++; i > index; --i) (*this)[i] = (*this)[i - 1];
  (*this)[index] = value;
}

void Shape::erase(int64_t index) {
  GRADUS_CHECK(index >= 0 && index < size_, "Shape: there is no position {} in {}", index, *this);
  for (--size_; index < size_; ++index) begin()[index] = begin()[index + 1];
}

int64_t Shape::position_from_end(int64_t index) const {
  GRADUS_CHECK(index < 0 && index >= -size_, "Shape: there is no position {} in {}", index, *this);
  return index + size_;
}

int64_t Shape::numel() const { return detail::checked_numel(*this); }

std::string to_string(const Shape& shape) {
  std::string text;
  for (const int64_t size : shape) text += (text.empty() ? "" : ", ") + std::to_string(size);
  return "[" + text + "]";
}

std::ostream& operator<<(std::ostream& stream, const Shape& shape) { return stream << to_string(shape); }

namespace detail {

Shape repeated(int64_t count, int64_t value) {
  Shape values;
  for (int64_t i = 0; i < count; ++i) values.push_back(value);
  return values;
}

Dims all_dims(int64_t count) {
  Dims dims = repeated(count, 0);
  std::iota(dims.begin(), dims.end(), 0);
  return dims;
}

int64_t checked_numel(const Shape& shape) {
  constexpr int64_t kLimit = int64_t{1} << 59;  // leaves room to count the bytes of any dtype
  int64_t product = 1;
  bool empty = false;
  for (const int64_t size : shape) {
    GRADUS_CHECK(size >= 0, "the shape {} has a negative size", shape);
    // An empty tensor's other sizes still multiply into its strides.
    const bool overflows = __builtin_mul_overflow(product, std::max<int64_t>(size, 1), &product);
    GRADUS_CHECK(!overflows && product <= kLimit, "the shape {} overflows: the limit is 2^59 elements",
                 shape);
    empty |= size == 0;
  }
  return empty ? 0 : product;
}

int64_t wrap_dim(const char* op, int64_t dim, const Shape& shape) {
  const int64_t rank = std::max<int64_t>(shape.size(), 1);
  GRADUS_CHECK(dim >= -rank && dim < rank, "{}: dimension {} is out of range for the shape {}", op, dim,
               shape);
  return dim < 0 ? dim + rank : dim;
}

Shape broadcast_shapes(const char* op, const Shape& a, const Shape& b) {
  const Shape& shorter = a.size() < b.size() ? a : b;
  Shape result = a.size() < b.size() ? b : a;
  const int64_t lead = result.size() - shorter.size();
  for (int64_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = result[lead + i];
    GRADUS_CHECK(size == shorter[i] || size == 1 || shorter[i] == 1,
                 "{}: the shapes {} and {} do not broadcast", op, a, b);
    if (size == 1) size = shorter[i];
  }
  return result;
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  const int64_t lead = to.size() - from.size();
  if (lead < 0) return false;
  for (int64_t i = 0; i < from.size(); ++i)
    if (from[i] != 1 && from[i] != to[lead + i]) return false;
  return true;
}

}  // namespace detail
}  // namespace gradus
