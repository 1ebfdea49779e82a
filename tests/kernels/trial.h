// Seeded property tests of kernels. A trial draws shapes, values and memory layouts, works out the
// answer in a plain loop, and holds the kernel to it on every SIMD target and on 1, 2 and 5 threads.
#pragma once

#include <gradus/kernels/backend.h>

#include <doctest/doctest.h>

#include <limits>
#include <optional>

#include "kernels/grid.h"

namespace gradus::testing {

using detail::Array;
using kernels::Backend;

inline constexpr double kInf = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

/// An array on the tested device, and exactly the values that it holds.
struct Input : Grid {
  Array array;
};

/// The error allowed, in epsilons of the dtype that a kernel computes in. By default there is none.
struct Slack {
  double absolute = 0;
  double relative = 0;  ///< times the expected value
};

/// What a kernel must leave in one of its outputs.
struct Output {
  Grid expected;
  DType dtype;
  Slack slack{};
  std::optional<Grid> before{};  ///< what it holds at first, for a kernel that updates it
  bool is_packed = false;        ///< whether the kernel needs it in row-major order
  std::optional<Grid> scales{};  ///< a factor on the absolute slack, for each element
};

using Outputs = std::vector<Array>;

/// Where an array lies in a buffer of `capacity` elements.
struct Placement {
  Shape shape;
  Shape strides;
  int64_t offset = 0;
  int64_t capacity = 0;
};

class Trial {
 public:
  explicit Trial(uint64_t seed);

  /// From `low` to `high` inclusive.
  int64_t between(int64_t low, int64_t high);
  double uniform(double low, double high);
  bool chance(double probability) { return uniform(0, 1) < probability; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }

  /// A size from 1 to `limit`, often a multiple of a vector's width or one off it.
  int64_t size(int64_t limit);
  /// The same, but now and then 0.
  int64_t size_or_zero(int64_t limit) { return chance(0.03) ? 0 : size(limit); }
  /// Sizes whose product is at most `limit`. Now and then one is 0.
  Shape shape(int64_t rank, int64_t limit);
  /// Mostly float32, but any floating-point dtype.
  DType float_dtype();
  DType any_dtype();

  /// Reals in [low, high).
  Grid reals(const Shape& shape, double low = -2, double high = 2);
  /// Whole numbers from `low` to `high` inclusive.
  Grid integers(const Shape& shape, int64_t low, int64_t high);
  /// Replaces about a `share` of the values with one of `specials` each.
  Grid sprinkled(Grid grid, double share, std::initializer_list<double> specials);

  /// `values`, rounded to `dtype`, in some layout.
  Input place(const Grid& values, DType dtype) { return place(values, dtype, false); }
  /// The same, but now and then one dimension has stride 0, and so repeats some of the values.
  Input input(const Grid& values, DType dtype) { return place(values, dtype, true); }
  Input input(const Shape& shape, DType dtype) { return input(reals(shape), dtype); }

  /// Runs `kernel` on fresh outputs in some layout. It must fill them as described, write nowhere
  /// else, and give the same bits on any number of threads.
  void expect(const std::vector<Output>& outputs, detail::FunctionRef<void(Backend&, const Outputs&)> kernel);

 private:
  /// Fast paths need their arrays in one layout, which independent draws would seldom give.
  enum class Style : uint8_t { Packed, ChannelsLast, Mixed };

  uint64_t next_bits();
  Placement placement(const Shape& shape, Style style, bool may_repeat);
  Input place(const Grid& values, DType dtype, bool may_repeat);

  uint64_t state_;
  Style style_;
  std::string log_;  // the arrays so far, for the report of a failure
};

/// Runs `body` on `count` trials, whose seeds follow from the test's name.
void for_each_trial(int count, detail::FunctionRef<void(Trial&)> body);

/// `value` as `dtype` would store it.
double rounded(double value, DType dtype);

}  // namespace gradus::testing
