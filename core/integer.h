#pragma once

#include <cstdint>
#include <type_traits>

namespace gradus {
namespace detail {

/// A number that C++ would turn into an integer in silence, and Python would not.
template <class T>
concept BoolOrFraction = std::is_same_v<T, bool> || std::is_floating_point_v<T>;

}  // namespace detail

/// A parameter for a dimension, an index or a count. It takes any integer and reads as an int64_t, but
/// a bool or a fraction does not compile.
class Integer {
 public:
  constexpr Integer(int64_t value) : value_(value) {}
  Integer(detail::BoolOrFraction auto) = delete;  // this must be an integer; if it is meant as one, cast it

  constexpr operator int64_t() const { return value_; }

 private:
  int64_t value_;
};

namespace detail {

template <class T>
concept AnyInteger = (std::is_integral_v<T> && !BoolOrFraction<T>) || std::is_same_v<T, Integer>;

}  // namespace detail
}  // namespace gradus
