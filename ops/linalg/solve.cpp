#include <gradus/core/function_ref.h>
#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/elementwise/logic.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/linalg/internal/cofactors.h>
#include <gradus/ops/linalg/internal/matrices.h>
#include <gradus/ops/linalg/matmul.h>
#include <gradus/ops/linalg/solve.h>
#include <gradus/ops/reduce/reduce.h>

#include <cfloat>

namespace gradus {
namespace {

using detail::as_factor;
using detail::batch_of;
using detail::diagonals;
using detail::transposed;
using detail::with_matrix;
using kernels::factorise::Triangle;

void refuse_zero_pivots(const char* op, const Tensor& triangles) {
  const Tensor pivots = diagonals(values_of(triangles));
  if (!all(pivots).item<bool>()) detail::refuse_matrices(op, ~all(pivots, -1), "is singular");
}

/// A matrix's LU factors, on the host and outside the graph.
struct Lu {
  explicit Lu(const Tensor& a) {
    const int64_t size = a.size(-1);
    factors = wrap(detail::host_matrices(a, size, size));
    order = empty(with_matrix(batch_of(a), size, 1), {.dtype = DType::Int64, .device = Device::cpu()});
    const Array signs = detail::host_matrices(a, 1, 1);
    kernels::factorise::lu(detail::on_host(a), array_of(factors), array_of(order), signs);
    parity = wrap(*signs.reshaped(batch_of(a)));
  }

  /// From a closure whose first inputs are the matrix, `factors` and `order`.
  explicit Lu(const Backward& b) : factors(b.input(1)), order(b.input(2)) {}

  void refuse_singular(const char* op) const { detail::refuse_matrices(op, parity == 0, "is singular"); }

  /// The values of x in a x = b, or in aᵀ x = b. The leading sizes of the matrix broadcast to those of `b`.
  Tensor solved(const Tensor& b, bool is_transposed) const {
    const int64_t size = b.size(-2);
    const Array lu = array_of(factors).expanded(with_matrix(batch_of(b), size, size));
    const Array rows = array_of(order).expanded(with_matrix(batch_of(b), size, 1));
    const Array x = detail::host_matrices(b, size, b.size(-1));
    // Transposed, the two factors change sides, and the ones are on the second's diagonal.
    const std::array triangles{Triangle{false, !is_transposed}, Triangle{true, is_transposed}};
    const Array turned = is_transposed ? lu.transposed(lu.dim() - 2, lu.dim() - 1) : lu;
    kernels::factorise::solve({turned, triangles, rows, is_transposed}, detail::on_host(b), x);
    return detail::beside(b, x);
  }

  Tensor factors;
  Tensor order;
  Tensor parity;
};

// Gradients of every order are solves with the same factors.
Tensor lu_solve(const char* op, const Tensor& a, const Lu& lu, const Tensor& b, bool is_transposed = false) {
  return record(op, lu.solved(b, is_transposed), {saved(a), saved(lu.factors), saved(lu.order), b},
                save_output, [=](Backward& back) {
                  const Tensor b_grad = lu_solve(op, back.input(0), Lu(back), back.grad(), !is_transposed);
                  if (back.wants(0))
                    detail::give_summed(back, 0,
                                        is_transposed ? matmul(back.output(), transposed(-b_grad))
                                                      : matmul(-b_grad, transposed(back.output())));
                  if (back.wants(3)) back.give(3, b_grad);
                });
}

// `factor` times the transposed inverse of the first input of a closure.
Tensor scaled_inverse(const char* op, const Backward& b, const Tensor& factor) {
  const Tensor a = b.input(0);
  return lu_solve(op, a, Lu(b), as_factor(factor) * detail::identity_like(a, a.size(-1)), true);
}

// The matrices whose inverse cannot give the determinant's gradient: those that are singular, or whose
// determinant is out of range. A second derivative loses its digits sooner.
Tensor needs_cofactors(const Lu& lu, const Tensor& determinants) {
  const Tensor pivots = abs(diagonals(lu.factors));
  const double least = !is_grad_enabled() ? 0 : pivots.dtype() == DType::Float32 ? 0x1p-11 : 0x1p-26;
  const Tensor highest = amax(pivots, -1);
  const Tensor size = abs(wrap(detail::on_host(determinants)));
  const Tensor is_in_range =
      (size >= (pivots.dtype() == DType::Float32 ? FLT_MIN : DBL_MIN)) & isfinite(size);
  return ((amin(pivots, -1) <= highest * least) | ~is_in_range) & isfinite(highest);
}

void give_determinants_gradient(const char* op, Backward& b) {
  const Tensor a = b.input(0);
  if (a.numel() == 0) return b.give(0, a * as_factor(b.grad()));
  const Tensor is_singular = as_factor(needs_cofactors(Lu(b), b.output()));
  if (!any(is_singular).item<bool>()) return b.give(0, scaled_inverse(op, b, b.grad() * b.output()));

  // Each way is given the identity in place of the matrices that it does not serve.
  const Tensor takes_svd = is_singular.to(a.device());
  const Tensor harmless = detail::identity_like(a, a.size(-1));
  const Tensor regular = where(takes_svd, harmless, a);
  b.give(0, as_factor(b.grad()) * where(takes_svd, detail::cofactors(where(takes_svd, a, harmless)),
                                        transposed(linalg::inv(regular)) * as_factor(linalg::det(regular))));
}

// Checks a system, and has `solver` solve it for right sides whose leading sizes are the result's.
Tensor solve_system(const char* op, const Tensor& a, const Tensor& b,
                    detail::FunctionRef<Tensor(const Tensor&)> solver) {
  const int64_t size = a.size(-1);
  GRADUS_CHECK(b.size(-2) == size, "{}: the matrices {} need a right side of size {}, but it has {}", op,
               a.shape(), size, b.size(-2));
  const Shape shape = with_matrix(detail::broadcast_shapes(op, batch_of(a), batch_of(b)), size, b.size(-1));
  const Tensor sides = b.shape() == shape ? b : expand(b, shape);
  if (batch_of(a).numel() != 1 || batch_of(sides).numel() <= 1 || b.numel() == 0) return solver(sides);

  // One matrix takes all the right sides as its columns, or its gradient would be made once for each.
  const Tensor rows = transposed(sides);
  const Tensor columns = transposed(reshape(rows, with_matrix(batch_of(a), -1, size)));
  return transposed(reshape(transposed(solver(columns)), rows.shape())).contiguous();
}

void check_system(const char* op, const Tensor& a, const Tensor& b) {
  detail::check_squares(op, a);
  detail::check_matches(op, array_of(a), "right side", array_of(b, op));
}

}  // namespace

Tensor linalg::solve(const Tensor& a, const Tensor& b, const SolveOptions& options) {
  constexpr const char* kOp = "linalg::solve";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return solve(cast.full(a), cast.full(b), options);
  check_system(kOp, a, b);
  const bool is_vectors = detail::is_vectors_for(a, b);
  if (!is_vectors) detail::check_matrices(kOp, b);
  const Tensor x = solve_system(kOp, a, is_vectors ? unsqueeze(b, -1) : transposed(b, !options.left),
                                [&](const Tensor& sides) {
                                  const Lu lu(a);
                                  lu.refuse_singular(kOp);
                                  return lu_solve(kOp, a, lu, sides, !options.left);
                                });
  return is_vectors ? squeeze(x, -1) : transposed(x, !options.left);
}

Tensor linalg::solve_triangular(const Tensor& a, const Tensor& b, const SolveTriangularOptions& options) {
  constexpr const char* kOp = "linalg::solve_triangular";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return solve_triangular(cast.full(a), cast.full(b), options);
  check_system(kOp, a, b);
  detail::check_matrices(kOp, b);
  if (!options.unitriangular) refuse_zero_pivots(kOp, a);
  const Triangle triangle{options.upper == options.left, options.unitriangular};
  const Tensor x = solve_system(kOp, a, transposed(b, !options.left), [&](const Tensor& sides) {
    return detail::substituted(kOp, transposed(a, !options.left), triangle, sides);
  });
  return transposed(x, !options.left);
}

Tensor cholesky_solve(const Tensor& b, const Tensor& factor, const CholeskySolveOptions& options) {
  constexpr const char* kOp = "cholesky_solve";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return cholesky_solve(cast.full(b), cast.full(factor), options);
  check_system(kOp, factor, b);
  detail::check_matrices(kOp, b);
  refuse_zero_pivots(kOp, factor);
  const Tensor lower = transposed(factor, options.upper);
  return solve_system(kOp, factor, b, [&](const Tensor& sides) {
    return detail::substituted(kOp, transposed(lower), {true},
                               detail::substituted(kOp, lower, {false}, sides));
  });
}

Tensor linalg::inv(const Tensor& a) {
  constexpr const char* kOp = "linalg::inv";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return inv(cast.full(a));
  detail::check_squares(kOp, a);
  const Lu lu(a);
  lu.refuse_singular(kOp);
  const Tensor inverse = lu.solved(expand(detail::identity_like(a, a.size(-1)), a.shape()), false);
  return record(kOp, inverse, {a}, save_output, [](Backward& b) {
    const Tensor turned = transposed(b.output());
    b.give(0, -matmul(turned, matmul(b.grad(), turned)));
  });
}

Tensor linalg::det(const Tensor& a) {
  static constexpr const char* kOp = "linalg::det";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return det(cast.full(a));
  detail::check_squares(kOp, a);
  const Lu lu(a);
  const Tensor value = lu.parity * prod(diagonals(lu.factors), -1);
  return record(kOp, value.to(a.device()), {saved(a), saved(lu.factors), saved(lu.order)}, save_output,
                [](Backward& b) { give_determinants_gradient(kOp, b); });
}

linalg::SignAndLogarithm linalg::slogdet(const Tensor& a) {
  static constexpr const char* kOp = "linalg::slogdet";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return slogdet(cast.full(a));
  detail::check_squares(kOp, a);
  const Lu lu(a);
  const Tensor pivots = diagonals(lu.factors).contiguous();
  return {
      (lu.parity * prod(sign(pivots), -1)).to(a.device()),
      record(kOp, sum(log(abs(pivots)), -1).to(a.device()), {saved(a), saved(lu.factors), saved(lu.order)},
             [](Backward& b) { b.give(0, scaled_inverse(kOp, b, b.grad())); })};
}

}  // namespace gradus
