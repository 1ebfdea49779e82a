#pragma once

#include <gradus/core/integer.h>

#include <array>
#include <concepts>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <vector>

namespace gradus {

/// A tensor's sizes: up to eight integers, held inline. Write `{2, 3}`, `5` or `{}`.
class Shape {
 public:
  using value_type = int64_t;

  /// The most dimensions that a tensor can have.
  static constexpr int64_t kMaxDims = 8;

  constexpr Shape() = default;
  /// From any mix of integer types.
  template <detail::AnyInteger... Ints>
  constexpr Shape(Ints... values) : values_{static_cast<int64_t>(values)...}, size_(sizeof...(Ints)) {
    static_assert(sizeof...(Ints) <= kMaxDims, "a tensor has at most 8 dimensions");
  }

  Shape(const std::vector<int64_t>& values);  ///< throws if there are more than `kMaxDims`

  constexpr int64_t size() const { return size_; }     ///< the number of dimensions
  constexpr bool empty() const { return size_ == 0; }  ///< whether there are none

  /// One size. A negative index counts from the end, and one out of range throws.
  constexpr int64_t operator[](Integer index) const { return values_.data()[position(index)]; }
  constexpr int64_t& operator[](Integer index) { return values_.data()[position(index)]; }  ///< to write
  constexpr int64_t back() const { return (*this)[size_ - 1]; }                             ///< the last size

  constexpr const int64_t* begin() const { return values_.data(); }        ///< to loop over the sizes
  constexpr const int64_t* end() const { return values_.data() + size_; }  ///< past the last size
  constexpr int64_t* begin() { return values_.data(); }                    ///< to change them in a loop
  constexpr int64_t* end() { return values_.data() + size_; }              ///< past the last size

  void push_back(int64_t value) { insert(size_, value); }  ///< adds a last size
  /// Puts `value` before position `index`.
  void insert(int64_t index, int64_t value);
  /// Removes the value at position `index`.
  void erase(int64_t index);

  /// The product of the sizes.
  int64_t numel() const;

  friend constexpr bool operator==(const Shape& a, const Shape& b) {
    if (a.size_ != b.size_) return false;
    for (int64_t i = 0; i < a.size_; ++i)
      if (a.begin()[i] != b.begin()[i]) return false;
    return true;
  }

 private:
  constexpr int64_t position(int64_t index) const {
    return static_cast<uint64_t>(index) < static_cast<uint64_t>(size_) ? index : position_from_end(index);
  }
  [[gnu::cold]] int64_t position_from_end(int64_t index) const;

  std::array<int64_t, kMaxDims> values_{};
  int64_t size_ = 0;
};

/// A list of dimensions, written like a Shape. Negative ones count from the end.
using Dims = Shape;

/// "[2, 3]".
std::string to_string(const Shape& shape);
std::ostream& operator<<(std::ostream& stream, const Shape& shape);  ///< prints `to_string`

namespace detail {

/// The steps, in elements, between neighbours along each dimension. Never negative.
using Strides = Shape;

/// `count` copies of `value`.
Shape repeated(int64_t count, int64_t value);

/// 0, 1, ... `count` - 1.
Dims all_dims(int64_t count);

/// The number of elements. Throws if a size is negative or their bytes could overflow.
int64_t checked_numel(const Shape& shape);

/// `dim` as an index from the front. As in PyTorch, a tensor of no dimensions takes 0 and -1.
int64_t wrap_dim(const char* op, int64_t dim, const Shape& shape);

/// The shape that `a` and `b` broadcast to.
Shape broadcast_shapes(const char* op, const Shape& a, const Shape& b);

/// Whether `from` can be expanded to exactly `to`.
bool broadcasts_to(const Shape& from, const Shape& to);

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

}  // namespace detail
}  // namespace gradus
