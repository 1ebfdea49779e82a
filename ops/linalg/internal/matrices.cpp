#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/elementwise/logic.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/indexing/gather.h>
#include <gradus/ops/indexing/sort.h>
#include <gradus/ops/linalg/internal/matrices.h>
#include <gradus/ops/linalg/matmul.h>
#include <gradus/ops/shape/rearrange.h>

namespace gradus::detail {

Tensor with_diagonal(const Tensor& x, const Tensor& values) {
  return where(identity_like(x, x.size(-1)) > 0, as_row(values), x);
}

Shape batch_of(const Tensor& x) {
  Shape shape = x.shape();
  shape.erase(shape.size() - 1);
  shape.erase(shape.size() - 1);
  return shape;
}

Shape with_matrix(Shape batch, int64_t rows, int64_t cols) {
  batch.push_back(rows);
  batch.push_back(cols);
  return batch;
}

void check_matrices(const char* op, const Tensor& a) {
  const Array& values = array_of(a, op);
  GRADUS_CHECK(values.dtype() == DType::Float32 || values.dtype() == DType::Float64,
               "{}: the tensor {} is {}, not float32 or float64; convert it with to(dtype)", op,
               values.shape(), values.dtype());
  GRADUS_CHECK(values.dim() >= 2, "{}: the tensor {} is not matrices [.., M, N]", op, values.shape());
}

void check_squares(const char* op, const Tensor& a) {
  check_matrices(op, a);
  GRADUS_CHECK(a.size(-2) == a.size(-1), "{}: the matrices {} are not square", op, a.shape());
}

void refuse_matrices(const char* op, const Tensor& is_bad, const char* fault) {
  if (!any(is_bad).item<bool>()) return;
  GRADUS_CHECK(is_bad.dim() > 0, "{}: the matrix {}", op, fault);
  const Shape place(select(nonzero(is_bad), 0, 0).to_vector<int64_t>());
  fail("{}: the matrix at {} of the batch {} {}", op, place, is_bad.shape(), fault);
}

bool is_vectors_for(const Tensor& a, const Tensor& b) {
  Shape rows = a.shape();
  rows.erase(rows.size() - 1);
  return b.dim() == 1 || b.shape() == rows;
}

Array on_host(const Tensor& x) { return array_of(values_of(x).to(Device::cpu())); }

Array host_matrices(const Tensor& model, int64_t rows, int64_t cols) {
  return kernels::empty(with_matrix(batch_of(model), rows, cols), model.dtype(), Device::cpu());
}

Tensor beside(const Tensor& model, const Array& result) { return wrap(result).to(model.device()); }

Tensor identity_like(const Tensor& model, int64_t size) {
  return eye(size, {.dtype = model.dtype(), .device = model.device()});
}

Tensor identities_like(const Tensor& model, const Shape& shape) {
  return expand(eye(shape[-2], shape[-1], {.dtype = model.dtype(), .device = model.device()}), shape)
      .contiguous();
}

Tensor substituted(const char* op, const Tensor& a, kernels::factorise::Triangle triangle, const Tensor& b) {
  const int64_t size = a.size(-1);
  const Array x = host_matrices(b, size, b.size(-1));
  kernels::factorise::solve({on_host(a).expanded(with_matrix(batch_of(b), size, size)), {&triangle, 1}},
                            on_host(b), x);
  return record(op, beside(b, x), {saved(a), b}, save_output, [=](Backward& back) {
    const Tensor b_grad = substituted(op, transposed(back.input(0)), triangle.transposed(), back.grad());
    if (back.wants(0)) {
      const Tensor whole = sum_to(matmul(-b_grad, transposed(back.output())), back.input_shape(0));
      const int64_t gap = triangle.has_unit_diagonal ? 1 : 0;
      back.give(0, triangle.is_upper ? triu(whole, gap) : tril(whole, -gap));
    }
    if (back.wants(1)) back.give(1, b_grad);
  });
}

}  // namespace gradus::detail
