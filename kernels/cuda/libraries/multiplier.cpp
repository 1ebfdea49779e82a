#include <gradus/core/cuda.h>
#include <gradus/core/internal/check.h>
#include <gradus/kernels/cuda/libraries/cublas.h>
#include <gradus/kernels/cuda/libraries/multiplier.h>
#include <gradus/kernels/element.h>

namespace gradus::kernels::cuda {
namespace {

using detail::Array;

const Cublas& cublas() {
  static const auto* const library = new Cublas;
  return *library;
}

void check(cublasStatus_t status, const char* call) {
  GRADUS_CHECK(status == CUBLAS_STATUS_SUCCESS, "cuda: {} failed: {}", call,
               cublas().cublasGetStatusString(status));
}

// The step from column to column, if the columns are gapless and do not overlap.
std::optional<int64_t> leading_dimension(const Array& stack) {
  const int64_t rows = stack.size(1);
  const int64_t step = stack.size(2) == 1 ? rows : stack.stride(2);
  return (rows == 1 || stack.stride(1) == 1) && step >= rows ? std::optional(step) : std::nullopt;
}

/// A stack as cuBLAS sees it: column-major matrices, or the transposes of such.
struct Factor {
  explicit Factor(const Array& stack)
      : operation(leading_dimension(stack) ? CUBLAS_OP_N : CUBLAS_OP_T),
        leading(*leading_dimension(operation == CUBLAS_OP_N ? stack : stack.transposed(1, 2))) {}

  cublasOperation_t operation;
  int64_t leading;
};

cudaDataType data_type(DType dtype) {
  if (dtype == DType::Float16) return CUDA_R_16F;
  if (dtype == DType::BFloat16) return CUDA_R_16BF;
  return dtype == DType::Float32 ? CUDA_R_32F : CUDA_R_64F;
}

cublasComputeType_t compute_type_for(DType dtype) {
  if (dtype == DType::Float64) return CUBLAS_COMPUTE_64F;
  return dtype == DType::Float32 && gradus::cuda::allows_tf32() ? CUBLAS_COMPUTE_32F_FAST_TF32
                                                                : CUBLAS_COMPUTE_32F;
}

}  // namespace

bool Multiplier::takes(const Array& stack) {
  return leading_dimension(stack) || leading_dimension(stack.transposed(1, 2));
}

void Multiplier::multiply(const Array& a, const Array& b, bool adds, const Array& out) {
  // cuBLAS writes only column-major results, and a row-major a b is a column-major b' a'.
  if (!leading_dimension(out))
    return multiply(b.transposed(1, 2), a.transposed(1, 2), adds, out.transposed(1, 2));

  const Factor left(a), right(b), result(out);
  const int64_t batch = out.size(0), m = out.size(1), n = out.size(2), k = a.size(2);
  const cudaDataType type = data_type(out.dtype());
  const cublasComputeType_t compute = compute_type_for(out.dtype());
  const std::lock_guard lock(mutex_);
  with_float_type(out.dtype(), [&]<class T>(T) {
    const T alpha = 1;
    const T beta = adds ? 1 : 0;
    if (batch == 1) {
      check(cublas().cublasGemmEx_64(handle(), left.operation, right.operation, m, n, k, &alpha, a.data(),
                                     type, left.leading, b.data(), type, right.leading, &beta, out.data(),
                                     type, result.leading, compute, CUBLAS_GEMM_DEFAULT),
            "cublasGemmEx");
    } else {
      check(cublas().cublasGemmStridedBatchedEx_64(
                handle(), left.operation, right.operation, m, n, k, &alpha, a.data(), type, left.leading,
                a.stride(0), b.data(), type, right.leading, b.stride(0), &beta, out.data(), type,
                result.leading, out.stride(0), batch, compute, CUBLAS_GEMM_DEFAULT),
            "cublasGemmStridedBatchedEx");
    }
  });
}

cublasHandle_t Multiplier::handle() {
  cudaStream_t stream = gpu_.stream();
  if (handle_ != nullptr) return handle_;
  cublasHandle_t made = nullptr;
  check(cublas().cublasCreate_v2(&made), "cublasCreate");
  check(cublas().cublasSetStream_v2(made, stream), "cublasSetStream");
  // Otherwise the partial sums of a 16-bit product may be added in 16 bits.
  check(cublas().cublasSetMathMode(made, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION),
        "cublasSetMathMode");
  return handle_ = made;
}

}  // namespace gradus::kernels::cuda
