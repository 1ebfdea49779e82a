// Eigen multiplies on one thread, with SSE2. So it gets a large matrix block by block, and these steps, which
// are our own products, do nearly all the work in between. Their callers hold a fuse::Unqueued.
#pragma once

#include <gradus/kernels/factorise/stack.h>
#include <gradus/kernels/fuse/scope.h>

namespace gradus::kernels::factorise {

inline int64_t rows_of(const Array& a) { return a.shape()[-2]; }
inline int64_t cols_of(const Array& a) { return a.shape()[-1]; }
inline Array transposed(const Array& a) { return a.transposed(a.dim() - 2, a.dim() - 1); }

/// The rows from `top` up to `bottom` of each matrix, in the columns from `left` up to `right`.
inline Array block(const Array& a, int64_t top, int64_t bottom, int64_t left, int64_t right) {
  return a.sliced(a.dim() - 2, top, bottom - top).sliced(a.dim() - 1, left, right - left);
}

/// Where to cut a range in two, so that all its smallest parts but the last are `unit` long.
inline int64_t middle(int64_t first, int64_t end, int64_t unit) {
  return first + detail::round_up((end - first) / 2, unit);
}

/// As many uninitialised matrices as `model` has.
Array matrices_like(const Array& model, int64_t rows, int64_t cols);

Array product(const Array& a, const Array& b);

/// x -= a b.
void subtract_product(const Array& a, const Array& b, const Array& x);

/// Replaces `x` [.., N, K], whose rows are dense, with the inverse of a triangle of `a` times it.
void substitute(const Array& a, Triangle triangle, const Array& x);

/// The most mirrors that `reflect` takes.
inline constexpr int64_t kReflectionsTogether = 64;

/// Reflects the columns of `x` in each of the `mirrors`, from the last to the first, or else the other way.
/// A mirror is a column of Householder's, with a 1 after its leading zeros. One that is all zeros does
/// nothing.
void reflect(const Array& mirrors, bool is_last_first, const Array& x);

/// The same for any number of mirrors, of which number k has k zeros, from the last. If `x` is the identity,
/// the columns that cannot change are left out.
void reflect_back(const Array& mirrors, const Array& x, bool is_identity);

}  // namespace gradus::kernels::factorise
