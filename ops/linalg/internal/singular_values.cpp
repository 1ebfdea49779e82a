#include <gradus/ops/linalg/internal/matrices.h>
#include <gradus/ops/linalg/internal/singular_values.h>
#include <gradus/ops/ops.h>

#include <cfloat>
#include <cmath>

namespace gradus::detail {
namespace {

using enum SingularVectors;

constexpr int64_t kMostForRotationsAlone = 15;

linalg::SvdFactors by_rotations(const Tensor& a, SingularVectors vectors) {
  const int64_t rows = a.size(-2);
  const int64_t cols = a.size(-1);
  const int64_t count = std::min(rows, cols);
  const Array values = host_matrices(a, count, 1);
  const Array u = vectors != None ? host_matrices(a, rows, vectors == Full ? rows : count) : Array();
  const Array vh = vectors != None ? host_matrices(a, vectors == Full ? cols : count, cols) : Array();
  if (a.numel() > 0) kernels::factorise::svd(array_of(a), u, values, vh);
  const auto basis = [&](const Array& x) {
    return !x.defined() ? empty(0) : a.numel() > 0 ? wrap(x) : identities_like(a, x.shape());
  };
  return {basis(u), wrap(values.selected(values.dim() - 1, 0)), basis(vh)};
}

// What lies far below the rounding of a result is not worth rotating away. The first element is the largest.
Tensor without_noise(const Tensor& triangles, DType result) {
  if (result == triangles.dtype()) return triangles;
  const Tensor sizes = abs(triangles);
  const double share = FLT_EPSILON / std::sqrt(static_cast<double>(triangles.size(-1)));
  const Tensor least = slice(slice(sizes, -2, 0, 1), -1, 0, 1) * share;
  return with_diagonal(where(sizes > least, triangles, 0), diagonals(triangles));
}

// The eigenvectors of aᵀ a are nearly the right singular vectors, but lose the small values. They leave a
// triangle that is nearly diagonal, and so needs few rotations.
linalg::SvdFactors from_a_guess(const Tensor& tall, SingularVectors vectors) {
  const int64_t count = tall.size(-1);
  const Tensor largest = amax(abs(tall), {-2, -1}, {.keepdim = true}).to(DType::Float64);
  const Tensor a = tall.to(DType::Float64) / where(largest > 0, largest, 1);
  const Tensor guess = flip(linalg::eigh(matmul(transposed(a), a)).eigenvectors, -1);
  const auto mode = vectors == None   ? linalg::QrMode::R
                    : vectors == Full ? linalg::QrMode::Complete
                                      : linalg::QrMode::Reduced;
  const auto [q, r] = linalg::qr(matmul(a, guess), {.mode = mode});
  const auto [u, shares, vh] = by_rotations(without_noise(slice(r, -2, 0, count), tall.dtype()), vectors);
  const Tensor values = (shares * squeeze(largest, -1)).to(tall.dtype());
  if (vectors == None) return {u, values, vh};
  return {cat({matmul(slice(q, -1, 0, count), u), slice(q, -1, count)}, -1).to(tall.dtype()), values,
          matmul(vh, transposed(guess)).to(tall.dtype())};
}

}  // namespace

linalg::SvdFactors singular_factors(const Tensor& a, SingularVectors vectors) {
  if (std::min(a.size(-2), a.size(-1)) <= kMostForRotationsAlone || a.numel() == 0)
    return by_rotations(a, vectors);
  if (a.size(-2) >= a.size(-1)) return from_a_guess(a, vectors);
  const auto [v, values, uh] = from_a_guess(transposed(a), vectors);
  return {transposed(uh, vectors != None), values, transposed(v, vectors != None)};
}

}  // namespace gradus::detail
