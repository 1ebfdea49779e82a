// Each formula as a loop over a dense row.
#pragma once

#include <gradus/kernels/cpu/simd/simd.h>
#include <gradus/kernels/formula.h>

GRADUS_SIMD_BEGIN

/// One operand of a row. A constant is a vector's worth of one value, read again and again.
template <class T>
struct RowOperand {
  const T* data;
  int64_t step;  ///< 1, or 0 for a constant
};

template <class T>
using FormulaRow = void (*)(const RowOperand<T>* operands, T* out, int64_t count);

/// For float, double and int64_t.
template <class T>
FormulaRow<T> formula_row(Formula formula);

GRADUS_SIMD_END
