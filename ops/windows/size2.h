#pragma once

#include <gradus/core/integer.h>

#include <string>

namespace gradus {

/// A height and a width. Write `3` for both, or `{3, 2}`.
struct Size2 {
  constexpr Size2(int64_t both) : height(both), width(both) {}
  Size2(detail::BoolOrFraction auto) = delete;
  constexpr Size2(Integer rows, Integer columns) : height(rows), width(columns) {}
  constexpr bool operator==(const Size2&) const = default;

  int64_t height;
  int64_t width;
};

/// "(3, 2)".
std::string to_string(const Size2& size);

}  // namespace gradus
