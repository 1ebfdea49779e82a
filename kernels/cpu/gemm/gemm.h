// Whole matrix products, blocked for the caches and shared out between threads.
#pragma once

#include <gradus/core/function_ref.h>
#include <gradus/kernels/cpu/gemm/matrix_view.h>

GRADUS_SIMD_BEGIN

/// C = A B + bias.
template <class T>
struct Product {
  MatrixView<const T> a;
  MatrixView<const T> b;
  MatrixView<T> c;
  const T* bias = nullptr;  ///< dense, one value for each column

  /// C' = B' A'. Its bias then has one value for each row.
  Product transposed() const { return {b.transposed(), a.transposed(), c.transposed(), bias}; }
};

/// Where one product of a batch is, from the first one.
struct BatchOffsets {
  int64_t a = 0;
  int64_t b = 0;
  int64_t c = 0;
  int64_t bias = 0;
};

/// `count` products of one shape, for float and double. The order of each sum depends on the shapes
/// and strides alone.
template <class T>
void gemm(const Product<T>& first, int64_t count, detail::FunctionRef<BatchOffsets(int64_t)> offsets);

GRADUS_SIMD_END
