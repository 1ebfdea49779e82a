// With few columns, and both factors dense along the sum, nothing is worth packing.
#pragma once

#include <gradus/kernels/cpu/gemm/gemm.h>

GRADUS_SIMD_BEGIN

/// How many rows share each load of a column.
inline constexpr int64_t kInnerProductRows = 8;

template <class T>
bool suits_inner_products(const Product<T>& product) {
  return product.b.cols.size() <= 3 && product.a.cols.is_dense() && product.b.rows.is_dense() &&
         product.a.cols.size() >= kLanes<T>;
}

/// Some rows of such a product, for float and double.
template <class T>
void by_inner_products(const Product<T>& product, Range rows, bool bias_by_rows);

GRADUS_SIMD_END
