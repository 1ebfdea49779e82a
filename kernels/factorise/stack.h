// The matrices of an array, one by one.
#pragma once

#include <gradus/core/internal/parallel.h>
#include <gradus/kernels/factorise/factorise.h>

namespace gradus::kernels::factorise {

template <class T>
struct Strided {
  T* data;
  int64_t rows, cols;
  int64_t row_step, col_step;

  T& operator()(int64_t row, int64_t col = 0) const { return data[row * row_step + col * col_step]; }
  Strided transposed() const { return {data, cols, rows, col_step, row_step}; }
};

template <class T>
class Stack {
 public:
  /// `array` may be undefined.
  explicit Stack(const Array& array) {
    if (!array.defined()) return;
    const int64_t rows = array.dim() - 2;
    first_ = {array.data<T>(), array.size(rows), array.size(rows + 1), array.stride(rows),
              array.stride(rows + 1)};
    for (int64_t dim = rows; dim-- > 0;) {
      count_ *= array.size(dim);
      if (array.size(dim) == 1) continue;
      if (depth_ > 0 && array.stride(dim) == levels_[depth_ - 1].size * levels_[depth_ - 1].step) {
        levels_[depth_ - 1].size *= array.size(dim);
      } else {
        levels_[depth_++] = {array.size(dim), array.stride(dim)};
      }
    }
  }

  int64_t count() const { return count_; }
  int64_t rows() const { return first_.rows; }
  int64_t cols() const { return first_.cols; }

  Strided<T> operator[](int64_t index) const {
    const int64_t offset = depth_ <= 1 ? index * levels_[0].step : nested_offset(index);
    return {first_.data + offset, first_.rows, first_.cols, first_.row_step, first_.col_step};
  }

  /// Calls `body(begin, end)` on ranges of the matrices, where each costs about a product with itself.
  void share_out(const auto& body) const {
    const int64_t side = std::max(rows(), cols());
    detail::parallel_for(count_, 16 + rows() * cols() * std::min(side, int64_t{1} << 10), body);
  }

 private:
  struct Level {
    int64_t size, step;
  };

  [[gnu::noinline]] int64_t nested_offset(int64_t index) const {
    int64_t offset = 0;
    for (size_t i = 0; i < depth_; index /= levels_[i++].size)
      offset += index % levels_[i].size * levels_[i].step;
    return offset;
  }

  Strided<T> first_{};
  std::array<Level, Shape::kMaxDims> levels_{};  // the innermost first
  size_t depth_ = 0;
  int64_t count_ = 1;
};

/// Calls `body.operator()<T>()` with the type of the elements.
void with_real_type(const Array& array, const auto& body) {
  array.dtype() == DType::Float64 ? body.template operator()<double>() : body.template operator()<float>();
}

/// Stands for a size that is not known when compiling. It is Eigen's `Dynamic`.
inline constexpr int kAnySize = -1;

/// Calls `body.operator()<T, N>()`, where N is `size` if that is tiny, so that loops unroll.
void with_real_type_and_size(const Array& array, int64_t size, const auto& body) {
  with_real_type(array, [&]<class T>() {
    const auto is_done = [&]<int... N>(std::integer_sequence<int, N...> /*sizes*/) {
      return ((size == N && (body.template operator()<T, N>(), true)) || ...);
    };
    if (!is_done(std::integer_sequence<int, 2, 3, 4, 5, 6>())) body.template operator()<T, kAnySize>();
  });
}

}  // namespace gradus::kernels::factorise
