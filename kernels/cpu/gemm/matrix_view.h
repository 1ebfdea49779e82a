// A matrix whose rows and columns may each run over several dimensions of an array. An image's
// patches are one, so convolution is a matrix product that needs no im2col buffer.
#pragma once

#include <gradus/kernels/backend.h>
#include <gradus/kernels/cpu/gemm/micro_kernel.h>

GRADUS_SIMD_BEGIN

/// Up to three nested dimensions, counted through as one.
class Axis {
 public:
  struct Level {
    int64_t size = 1;
    int64_t stride = 0;
  };

  Axis(int64_t size, int64_t stride) : levels_{{{size, size == 1 ? 1 : stride}}} {}
  /// The outermost level comes first.
  Axis(Level outer, Level middle, Level inner);

  int64_t size() const { return levels_[0].size * levels_[1].size * levels_[2].size; }
  /// The step along the innermost level, and that level's size.
  int64_t stride() const { return levels_[0].stride; }
  int64_t run() const { return levels_[0].size; }
  /// Whether that is the only level.
  bool is_linear() const { return levels_[1].size == 1; }
  bool is_dense() const { return is_linear() && stride() == 1; }

  int64_t offset(int64_t position) const {
    int64_t result = 0;
    offsets(position, 1, &result);
    return result;
  }
  /// Writes the offsets of `count` positions from `first` on.
  void offsets(int64_t first, int64_t count, int64_t* out) const;

 private:
  std::array<Level, 3> levels_;  // the innermost first
};

template <class T>
struct MatrixView {
  T* data;
  Axis rows;
  Axis cols;

  MatrixView transposed() const { return {data, cols, rows}; }
};

/// The first of a stack of matrices, with its elements at `data`.
template <class T>
MatrixView<T> first_matrix(const Array& x, T* data) {
  const int64_t last = x.dim() - 1;
  return {data, {x.size(last - 1), x.stride(last - 1)}, {x.size(last), x.stride(last)}};
}

/// Rows or columns from `first` on.
struct Range {
  int64_t first;
  int64_t count;
};

/// The most rows or columns that one call of `pack` takes.
inline constexpr int64_t kMaxPackedSide = 2048;

/// Copies a block into dense panels, and fills up its last vector with zeros.
template <class T>
void pack(const MatrixView<const T>& matrix, Range rows, Range cols, T* panels);

/// Copies a block of A into strips of kTileRows rows, each dense with the rows innermost.
template <class T>
void pack_strips(const MatrixView<const T>& matrix, Range rows, Range cols, T* strips);

GRADUS_SIMD_END
