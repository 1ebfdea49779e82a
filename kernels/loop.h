#pragma once

#include <gradus/core/shape.h>

#include <span>

namespace gradus::kernels {

/// How a kernel's work moves through an array. It falls into `steps` equal parts, and part i stays within
/// `span` elements from i * `pitch` on. The default says that any part may touch any element.
struct Sweep {
  int64_t steps = 1;
  int64_t pitch = 0;
  int64_t span = 1;
};

/// Nested loops that visit several strided arrays of one shape together. They follow the first
/// array's memory, and dimensions that continue one another in every array are merged.
struct Loop {
  static constexpr size_t kMaxArrays = 5;
  using Offsets = std::array<int64_t, kMaxArrays>;

  struct Level {
    int64_t size = 1;
    Offsets stride{};
  };

  Loop(const Shape& shape, std::span<const detail::Strides> strides);
  Loop(const Shape& shape, std::initializer_list<detail::Strides> strides)
      : Loop(shape, std::span(strides.begin(), strides.size())) {}

  /// How many times the levels from `first` outwards turn.
  int64_t count(size_t first = 0) const {
    int64_t product = 1;
    for (size_t i = first; i < depth; ++i) product *= levels[i].size;
    return product;
  }

  /// Where each array is at turn `index` of the levels from `first` outwards.
  Offsets offsets(int64_t index, size_t first = 0) const {
    Offsets result{};
    for (size_t i = first; i < depth; ++i) {
      const int64_t position = i + 1 < depth ? index % levels[i].size : index;
      if (i + 1 < depth) index /= levels[i].size;
      for (size_t array = 0; array < kMaxArrays; ++array) result[array] += position * levels[i].stride[array];
    }
    return result;
  }

  /// The finest Sweep that the loop makes through an array.
  Sweep sweep(size_t array) const;

  std::array<Level, Shape::kMaxDims> levels;  ///< the innermost first; those past `depth` have size 1
  size_t depth = 0;
};

}  // namespace gradus::kernels
