#include <gradus/kernels/cpu/formula_rows.h>
#include <gradus/kernels/cpu/simd/vector_formulas.h>

GRADUS_SIMD_BEGIN
namespace {

template <class Result, class... Parameters>
std::index_sequence_for<Parameters...> operand_indices(Result (*)(Parameters...));

template <class Function, class T, size_t... Index>
HWY_INLINE void apply_to_row(const RowOperand<T>* operands, T* out, int64_t count,
                             std::index_sequence<Index...> /*all*/) {
  const std::array in{operands[Index]...};  // a copy, which the stores cannot alias
  for_vectors<T>(count, [&](int64_t i, auto part) GRADUS_INLINE {
    store(Function::apply(load(in[Index].data + i * in[Index].step, part)...), out + i, part);
  });
}

template <class Function, class T>
void row(const RowOperand<T>* operands, T* out, int64_t count) {
  apply_to_row<Function>(operands, out, count, decltype(operand_indices(Function::template apply<Vec<T>>)){});
}

template <class Function, Takes kTakes, class T>
constexpr FormulaRow<T> row_if_defined() {
  if constexpr (kTakes == Takes::Floats && std::is_integral_v<T>) {
    return nullptr;
  } else {
    return row<Function, T>;
  }
}

}  // namespace

template <class T>
FormulaRow<T> formula_row(Formula formula) {
  static constexpr std::array kRows{
#define GRADUS_FORMULA(name, takes, ...) row_if_defined<formulas::name, Takes::takes, T>(),
#include <gradus/kernels/formulas.inc>
#undef GRADUS_FORMULA
  };
  return kRows[static_cast<size_t>(formula)];
}

template FormulaRow<float> formula_row(Formula);
template FormulaRow<double> formula_row(Formula);
template FormulaRow<int64_t> formula_row(Formula);

GRADUS_SIMD_END
