// The gradients are those of Giles (2008) for eigh and svd, Murray (2016) for cholesky, and Roberts and
// Roberts (2020) for qr.
#include <gradus/ops/creation.h>
#include <gradus/ops/elementwise/arithmetic.h>
#include <gradus/ops/elementwise/compare.h>
#include <gradus/ops/elementwise/logic.h>
#include <gradus/ops/elementwise/unary.h>
#include <gradus/ops/linalg/factorise.h>
#include <gradus/ops/linalg/internal/matrices.h>
#include <gradus/ops/linalg/internal/singular_values.h>
#include <gradus/ops/linalg/matmul.h>
#include <gradus/ops/shape/join.h>
#include <gradus/ops/shape/rearrange.h>

namespace gradus::linalg {
namespace {

using detail::as_column;
using detail::as_row;
using detail::beside;
using detail::host_matrices;
using detail::identity_like;
using detail::on_host;
using detail::SingularVectors;
using detail::substituted;
using detail::transposed;
using detail::with_diagonal;

Tensor skew(const Tensor& x) { return x - transposed(x); }

// The symmetric matrix that has the lower triangle of `x`.
Tensor mirrored(const Tensor& x) {
  return where(tril(ones({x.size(-1), x.size(-1)}, {DType::Bool, x.device()})), x, transposed(x));
}

// values[j] - values[i] at [i, j], and 1 on the diagonal.
Tensor gaps(const Tensor& values) {
  return as_row(values) - as_column(values) + identity_like(values, values.size(-1));
}

// The iterations would never settle.
void refuse_non_finite(const char* op, const Tensor& a) {
  const Tensor is_finite = isfinite(values_of(a));
  if (!all(is_finite).item<bool>())
    detail::refuse_matrices(op, ~all(is_finite, {-2, -1}), "has a NaN or an infinity");
}

// From the [.., K, 1] of the kernel, which has a NaN where it has failed.
Tensor spectrum(const char* op, const Tensor& a, const Array& values) {
  const Tensor lines = wrap(values.selected(values.dim() - 1, 0));
  if (values.numel() > 0) detail::refuse_matrices(op, isnan(select(lines, -1, 0)), "does not converge");
  return lines.to(a.device());
}

Eigenpairs eigenpairs(const char* op, const Tensor& given, bool upper, bool wants_vectors) {
  const OpScope scope(op);
  const detail::Precision cast;
  const Tensor a = cast.full(given);
  detail::check_squares(op, a);
  const Tensor lower = transposed(wrap(on_host(a)), upper);
  refuse_non_finite(op, tril(lower));
  const int64_t size = a.size(-1);
  const Array values = host_matrices(a, size, 1);
  const Array vectors = wants_vectors || detail::is_recorded({a}) ? host_matrices(a, size, size) : Array();
  if (a.numel() > 0) kernels::factorise::eigh(array_of(lower), values, vectors);
  std::vector outputs{spectrum(op, a, values), vectors.defined() ? beside(a, vectors) : empty(0)};
  outputs = record(op, std::move(outputs), {a}, save_output, [](Backward& b) {
    const Tensor v = b.output(1);
    const Tensor pulled =
        b.has_grad(1)
            ? matmul(v, with_diagonal(skew(matmul(transposed(v), b.grad(1))) / (2 * gaps(b.output(0))),
                                      b.grad(0)))
            : v * as_row(b.grad(0));
    b.give(0, matmul(pulled, transposed(v)));
  });
  return {outputs[0], outputs[1]};
}

// For a square `r`.
Tensor qr_gradient(const char* op, const Tensor& q, const Tensor& r, const Tensor& q_grad,
                   const Tensor& r_grad) {
  const Tensor turns = mirrored(matmul(r, transposed(r_grad)) - matmul(transposed(q_grad), q));
  return transposed(substituted(op, r, {true}, transposed(q_grad + matmul(q, turns))));
}

// The first K of an output's vectors along `dim`, and their gradient.
std::pair<Tensor, Tensor> leading_vectors(const char* op, const Backward& b, size_t output, int64_t dim) {
  const int64_t count = b.output(1).size(-1);
  const Tensor grad = b.grad(output);
  GRADUS_CHECK(grad.size(dim) == count || !any(slice(values_of(grad), dim, count)).item<bool>(),
               "{}: the singular vectors after the first {} are arbitrary, and have no gradient; pass "
               "{{.full_matrices = false}}",
               op, count);
  return {narrow(b.output(output), dim, 0, count), narrow(grad, dim, 0, count)};
}

void give_svd_gradient(const char* op, Backward& b) {
  const auto [u, u_grad] = leading_vectors(op, b, 0, -1);
  const auto [vh, vh_grad] = leading_vectors(op, b, 2, -2);
  const Tensor values = b.output(1);
  if (!b.has_grad(0) && !b.has_grad(2)) return b.give(0, matmul(u * as_row(b.grad(1)), vh));

  const Tensor u_turns = matmul(transposed(u), u_grad);
  const Tensor v_turns = matmul(vh_grad, transposed(vh));
  // As shares of their sum, the values need not be squared.
  const Tensor totals = as_row(values) + as_column(values) + identity_like(values, values.size(-1));
  const Tensor turns =
      (skew(u_turns) * (as_row(values) / totals) - skew(v_turns) * (as_column(values) / totals)) /
      gaps(values);
  const Tensor inner = with_diagonal(turns, b.grad(1));
  // What moves the vectors of the longer side out of their span.
  if (u.size(-2) > u.size(-1) && b.has_grad(0))
    return b.give(0, matmul(matmul(u, inner) + (u_grad - matmul(u, u_turns)) / as_row(values), vh));
  if (vh.size(-1) > vh.size(-2) && b.has_grad(2))
    return b.give(0, matmul(u, matmul(inner, vh) + (vh_grad - matmul(v_turns, vh)) / as_column(values)));
  b.give(0, matmul(matmul(u, inner), vh));
}

SvdFactors recorded_svd(const char* op, const Tensor& given, SingularVectors vectors) {
  const OpScope scope(op);
  const detail::Precision cast;
  const Tensor a = cast.full(given);
  detail::check_matrices(op, a);
  const Tensor matrices = wrap(on_host(a));
  refuse_non_finite(op, matrices);
  if (vectors == SingularVectors::None && detail::is_recorded({a})) vectors = SingularVectors::Reduced;
  const auto [u, values, vh] = detail::singular_factors(matrices, vectors);
  const std::vector outputs =
      record(op, std::vector{u.to(a.device()), values.to(a.device()), vh.to(a.device())}, {a}, save_output,
             [op](Backward& b) { give_svd_gradient(op, b); });
  return {outputs[0], outputs[1], outputs[2]};
}

}  // namespace

Tensor cholesky(const Tensor& a, const SymmetricOptions& options) {
  static constexpr const char* kOp = "linalg::cholesky";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return cholesky(cast.full(a), options);
  detail::check_squares(kOp, a);
  if (options.upper) return transposed(cholesky(transposed(a)));
  const Array lower = host_matrices(a, a.size(-1), a.size(-1));
  if (a.numel() > 0) {
    kernels::factorise::cholesky(on_host(a), lower);
    detail::refuse_matrices(kOp, select(select(wrap(lower), -1, -1), -1, -1) == 0,
                            "is not positive definite");
  }
  return record(kOp, beside(a, lower), {a}, save_output, [](Backward& b) {
    const Tensor upper = transposed(b.output());
    const Tensor half = substituted(kOp, upper, {true}, mirrored(matmul(upper, tril(b.grad()))) / 2);
    b.give(0, substituted(kOp, upper, {true}, transposed(half)));
  });
}

Eigenpairs eigh(const Tensor& a, const SymmetricOptions& options) {
  return eigenpairs("linalg::eigh", a, options.upper, true);
}

Tensor eigvalsh(const Tensor& a, const SymmetricOptions& options) {
  return eigenpairs("linalg::eigvalsh", a, options.upper, false).eigenvalues;
}

QrFactors qr(const Tensor& a, const QrOptions& options) {
  static constexpr const char* kOp = "linalg::qr";
  const OpScope scope(kOp);
  if (const detail::Precision cast; cast) return qr(cast.full(a), options);
  detail::check_matrices(kOp, a);
  const int64_t rows = a.size(-2);
  const int64_t count = options.mode == QrMode::Complete ? rows : std::min(rows, a.size(-1));
  const Array q =
      options.mode != QrMode::R || detail::is_recorded({a}) ? host_matrices(a, rows, count) : Array();
  const Array r = host_matrices(a, count, a.size(-1));
  if (a.numel() > 0) kernels::factorise::qr(on_host(a), q, r);
  const Tensor basis = !q.defined()    ? empty(0)
                       : a.numel() > 0 ? beside(a, q)
                                       : detail::identities_like(a, q.shape());
  const std::vector outputs =
      record(kOp, std::vector{basis, beside(a, r)}, {a}, save_output, [](Backward& b) {
        const Tensor q = b.output(0);
        const Tensor r = b.output(1);
        const int64_t count = r.size(-2);
        GRADUS_CHECK(count <= r.size(-1),
                     "{}: the complete Q of a tall matrix has no gradient; use QrMode::Reduced", kOp);
        if (count == r.size(-1)) return b.give(0, qr_gradient(kOp, q, r, b.grad(0), b.grad(1)));
        // The further columns of a wide R are Qᵀ times those of the matrix.
        const Tensor further_grad = slice(b.grad(1), -1, count);
        const Tensor q_grad = b.grad(0) + matmul(matmul(q, slice(r, -1, count)), transposed(further_grad));
        const Tensor square_grad =
            qr_gradient(kOp, q, slice(r, -1, 0, count), q_grad, slice(b.grad(1), -1, 0, count));
        b.give(0, cat({square_grad, matmul(q, further_grad)}, -1));
      });
  return {options.mode == QrMode::R ? empty(0, {a.dtype(), a.device()}) : outputs[0], outputs[1]};
}

SvdFactors svd(const Tensor& a, const SvdOptions& options) {
  return recorded_svd("linalg::svd", a,
                      options.full_matrices ? SingularVectors::Full : SingularVectors::Reduced);
}

Tensor svdvals(const Tensor& a) { return recorded_svd("linalg::svdvals", a, SingularVectors::None).S; }

}  // namespace gradus::linalg
