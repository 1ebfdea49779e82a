#include <gradus/kernels/factorise/eigen.h>

#include <Eigen/Cholesky>

namespace gradus::kernels::factorise {
namespace {

constexpr int64_t kRowsOfABlock = 64;

// LLT itself would also take the norm, and compile products of its own.
void factorise_block(const Array& a, const Array& lower) {
  with_real_type_and_size(a, rows_of(a), [&]<class T, int N>() {
    const Stack<T> given(a), factors(lower);
    given.share_out([&](int64_t begin, int64_t end) {
      Matrix<T, N> matrix;
      for (int64_t i = begin; i < end; ++i) {
        load(given[i], matrix);
        const bool has_failed = Eigen::internal::llt_inplace<T, Eigen::Lower>::unblocked(matrix) >= 0;
        if (!has_failed && !matrix.diagonal().hasNaN()) {
          matrix.template triangularView<Eigen::StrictlyUpper>().setZero();
        } else {
          matrix.setZero();
        }
        store(matrix, factors[i]);
      }
    });
  });
}

// In place, and on the upper triangle, whose rows are dense. The zeros of a block that fails are divided by,
// so all later ones fail too.
void factorise_upper(const Array& a) {
  const int64_t size = rows_of(a);
  if (size <= kRowsOfABlock) return factorise_block(transposed(a), transposed(a));
  const int64_t cut = middle(0, size, kRowsOfABlock / 2);
  const Array first = block(a, 0, cut, 0, cut);
  const Array beside = block(a, 0, cut, cut, size);
  const Array rest = block(a, cut, size, cut, size);
  factorise_upper(first);
  substitute(transposed(first), {false}, beside);
  filled(block(a, cut, size, 0, cut), 0);
  subtract_product(transposed(beside), beside, rest);
  factorise_upper(rest);
}

}  // namespace

void cholesky(const Array& a, const Array& lower) {
  if (rows_of(a) <= kRowsOfABlock) return factorise_block(a, lower);
  const fuse::Unqueued at_once;
  const Array upper = copied(transposed(a), empty_like(lower));
  factorise_upper(upper);
  copy(transposed(upper), lower);
}

}  // namespace gradus::kernels::factorise
