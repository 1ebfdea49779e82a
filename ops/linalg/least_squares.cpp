#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/elementwise/logic.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/linalg/factorise.h>
#include <gradus/ops/linalg/internal/matrices.h>
#include <gradus/ops/linalg/least_squares.h>
#include <gradus/ops/linalg/matmul.h>
#include <gradus/ops/reduce/reduce.h>

#include <cfloat>
#include <cmath>

namespace gradus::linalg {
namespace {

using detail::transposed;

// Golub and Pereyra (1973), in an order that makes no square of the longer side.
Tensor pinv_gradient(const Tensor& a, const Tensor& inverse, const Tensor& grad) {
  if (a.size(-2) < a.size(-1))
    return transposed(pinv_gradient(transposed(a), transposed(inverse), transposed(grad)));
  const Tensor turned = transposed(inverse);
  const Tensor pull = transposed(grad);
  const Tensor beyond_columns = pull - matmul(a, matmul(inverse, pull));
  const Tensor beyond_rows = pull - matmul(pull, matmul(inverse, a));
  return matmul(beyond_columns, matmul(inverse, turned)) +
         matmul(turned, matmul(inverse, beyond_rows) - matmul(grad, turned));
}

// The singular factors of a matrix, outside the graph.
struct Truncated {
  Truncated(const char* op, const Tensor& a, const PinvOptions& options) {
    detail::check_matrices(op, a);
    const double epsilon = a.dtype() == DType::Float32 ? FLT_EPSILON : DBL_EPSILON;
    const auto longer = static_cast<double>(std::max(a.size(-2), a.size(-1)));
    const double rtol = options.rtol.value_or(options.atol > 0 ? 0 : epsilon * longer);
    GRADUS_CHECK(options.atol >= 0 && rtol >= 0, "{}: the tolerances {} and {} must not be negative", op,
                 options.atol, rtol);
    factors = svd(values_of(a), {.full_matrices = false});
    counts = factors.S > clamp_min(slice(factors.S, -1, 0, 1) * rtol, options.atol);
  }

  // The pseudoinverse times U times `x`.
  Tensor divided(const Tensor& x) const {
    return matmul(transposed(factors.Vh), x / detail::as_column(where(counts, factors.S, INFINITY)));
  }

  Tensor inverse(const char* op, const Tensor& a) const {
    return record(op, divided(transposed(factors.U)), {saved(a)}, save_output,
                  [](Backward& b) { b.give(0, pinv_gradient(b.input(0), b.output(), b.grad())); });
  }

  SvdFactors factors;
  Tensor counts;  ///< for each value, whether it is over the tolerance
};

}  // namespace

Tensor pinv(const Tensor& a, const PinvOptions& options) {
  const OpScope scope("linalg::pinv");
  const detail::Precision cast;
  const Tensor matrices = cast.full(a);
  return Truncated("linalg::pinv", matrices, options).inverse("linalg::pinv", matrices);
}

LeastSquares lstsq(const Tensor& a, const Tensor& b, const LstsqOptions& options) {
  constexpr const char* kOp = "linalg::lstsq";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return lstsq(cast.full(a), cast.full(b), options);
  detail::check_matrices(kOp, a);
  detail::check_matches(kOp, array_of(a), "right side", array_of(b, kOp));
  const bool is_vectors = detail::is_vectors_for(a, b);
  const Tensor sides = is_vectors ? unsqueeze(b, -1) : b;
  GRADUS_CHECK(sides.dim() >= 2 && sides.size(-2) == a.size(-2),
               "{}: the matrices {} and the right side {} differ in their rows", kOp, a.shape(), b.shape());
  detail::broadcast_shapes(kOp, detail::batch_of(a), detail::batch_of(sides));
  const Truncated truncated(kOp, a, {.rtol = options.rcond});
  const Tensor& counts = truncated.counts;
  // A product with the pseudoinverse itself would lose the fit's digits, so it serves only the gradient.
  Tensor x = truncated.divided(matmul(transposed(truncated.factors.U), values_of(sides)));
  if (detail::is_recorded({a, b}))
    x = record(kOp, x, {matmul(truncated.inverse(kOp, a), sides)},
               [](Backward& back) { back.give(0, back.grad()); });
  const bool has_residuals = a.size(-2) > a.size(-1) && all(counts).item<bool>();
  return {is_vectors ? squeeze(x, -1) : x,
          has_residuals ? sum(square(matmul(a, x) - sides), -2) : empty(0, {a.dtype(), a.device()}),
          sum(counts, -1), truncated.factors.S};
}

}  // namespace gradus::linalg
