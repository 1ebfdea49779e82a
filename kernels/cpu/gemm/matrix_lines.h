#pragma once

#include <gradus/kernels/cpu/cpu_backend.h>

GRADUS_SIMD_BEGIN

/// A stack of matrices with each one as a line, in the order of its memory if that has no gaps.
struct MatrixLines {
  MatrixLines() = default;
  explicit MatrixLines(const Array& x) {
    const int64_t rows = x.dim() - 2;
    Shape shape = x.shape();
    shape[rows] *= shape.back();
    shape.erase(rows + 1);
    if (const std::optional<Array> by_rows = x.reshaped(shape)) {
      values = *by_rows, row_step = x.size(rows + 1);
    } else if (const std::optional<Array> by_columns = x.transposed(rows, rows + 1).reshaped(shape)) {
      values = *by_columns, col_step = x.size(rows);
    }
  }

  Array values;  // undefined if there are gaps
  int64_t row_step = 1;
  int64_t col_step = 1;
};

inline MatrixLines dense_lines(const Array& x) {
  MatrixLines lines(x);
  if (!lines.values.defined()) lines = MatrixLines(contiguous(x, x.dtype()));
  return lines;
}

GRADUS_SIMD_END
