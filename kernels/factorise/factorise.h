// Factorisations of stacks of matrices, [.., M, N]. They run on the host for every device, so all arrays are
// on the CPU, in float32 or float64. Those of one call have the same leading sizes. Inputs have any
// strides, and outputs are row-major.
#pragma once

#include <gradus/kernels/arrays.h>

namespace gradus::kernels::factorise {

/// Row i of L U is row `order[i]` of `a`. `factors` gets U, and below that L, whose diagonal is ones.
/// `order` is int64 [.., N, 1]. `parity` [.., 1, 1] gets the sign of that permutation, or 0 if a pivot is 0.
void lu(const Array& a, const Array& factors, const Array& order, const Array& parity);

/// Reads the lower triangle of `a`. If that is not positive definite, the last element of `lower` is 0.
void cholesky(const Array& a, const Array& lower);

/// Reads the lower triangle of `a`. `values` [.., N, 1] ascend, and `vectors` may be undefined.
void eigh(const Array& a, const Array& values, const Array& vectors);

/// `r` has M or min(M, N) rows, and `q`, which may be undefined, as many columns.
void qr(const Array& a, const Array& q, const Array& r);

/// `values` [.., K, 1] descend. `u` [.., M, K or M] and `vh` [.., K or N, N] may both be undefined. `a` is
/// finite.
void svd(const Array& a, const Array& u, const Array& values, const Array& vh);

/// The part of a square matrix that counts.
struct Triangle {
  bool is_upper;
  bool has_unit_diagonal = false;

  Triangle transposed() const { return {!is_upper, has_unit_diagonal}; }
};

/// A right side is divided by each of the `triangles` of `a` in turn. With an `order`, as `lu` gives it, its
/// row i is row `order[i]` of `b`, or else row i of the result goes to row `order[i]` of `x`.
struct System {
  Array a;
  std::span<const Triangle> triangles;
  Array order = {};
  bool orders_result = false;
};

void solve(const System& system, const Array& b, const Array& x);

}  // namespace gradus::kernels::factorise
