#include <gradus/kernels/arrays.h>
#include <gradus/kernels/cuda/backend.h>

namespace gradus::kernels::cuda {
namespace {

// [.., rows, columns] as a view [batch, rows, columns] that cuBLAS takes, if there is one.
std::optional<Array> as_stack(const Array& x) {
  const int64_t rows = x.size(x.dim() - 2);
  const int64_t cols = x.shape().back();
  std::optional<Array> stack = x.reshaped({x.numel() / (rows * cols), rows, cols});
  return stack && Multiplier::takes(*stack) ? stack : std::nullopt;
}

Array stacked(const Array& x) {
  std::optional<Array> stack = as_stack(x);
  return stack ? *stack : *as_stack(contiguous(x, x.dtype()));
}

// cuBLAS writes matrices that follow one another, in rows or in columns.
Dims result_order(const Array& out) {
  const int64_t last = out.dim() - 1;
  Dims order = detail::all_dims(out.dim());
  if (out.transposed(last - 1, last).is_contiguous()) std::swap(order[last - 1], order[last]);
  return order;
}

}  // namespace

void CudaBackend::matmul(const Array& a, const Array& b, const Array& bias, const Array& out) {
  if (out.numel() == 0) return;
  if (a.numel() == 0) return bias.defined() ? copy(bias.expanded(out.shape()), out) : fill(0, out);

  const DenseOutput result(out, result_order(out), out.dtype());
  if (is_floating_point(out.dtype())) {
    if (bias.defined()) copy(bias.expanded(out.shape()), *result);
    multiplier_.multiply(stacked(a), stacked(b), bias.defined(), *as_stack(*result));
  } else {
    multiply_integers(stacked(a), stacked(b), *as_stack(*result));
    if (bias.defined()) kernels::map(Formula::Add, {*result, bias}, *result);
  }
  result.commit();
}

}  // namespace gradus::kernels::cuda
