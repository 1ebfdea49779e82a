#include <gradus/kernels/factorise/eigen.h>

#include <Eigen/LU>
#include <numeric>

namespace gradus::kernels::factorise {
namespace {

constexpr int64_t kLeastToCut = 96;
constexpr int64_t kColumnsOfABlock = 16;

struct Factors {
  Array packed;
  Array order;
  Array parity;
};

// Factorises the columns of `from`, which lie from the diagonal down at `first`, and swaps whole rows.
// PartialPivLU itself would take only squares, and would take their norms too.
template <class T, int N>
void eliminate_block(const Array& from, const Factors& factors, int64_t first) {
  const Stack<T> given(from), packed(factors.packed), signs(factors.parity);
  const Stack<int64_t> orders(factors.order);
  given.share_out([&](int64_t begin, int64_t end) {
    Matrix<T, N> matrix;
    Eigen::Transpositions<N> swaps(given.cols());
    for (int64_t i = begin; i < end; ++i) {
      const Strided<T> whole = packed[i];
      const Strided<int64_t> order = orders[i];
      load(given[i], matrix);
      int swap_count = 0;
      Eigen::internal::partial_lu_inplace(matrix, swaps, swap_count);

      T& sign = signs[i](0);
      if (first == 0) {
        sign = 1;
        std::iota(order.data, order.data + matrix.rows(), 0);
      }
      sign = (matrix.diagonal().array() == 0).any() ? 0 : swap_count % 2 == 0 ? sign : -sign;
      for (int64_t k = 0; k < matrix.cols(); ++k) {
        const int64_t row = first + k;
        const int64_t other = first + swaps[k];
        std::swap(order(row), order(other));
        if (matrix.cols() < whole.cols && other != row)
          std::swap_ranges(&whole(row), &whole(row) + whole.cols, &whole(other));
      }
      store(matrix, Strided<T>{&whole(first, first), matrix.rows(), matrix.cols(), whole.row_step, 1});
    }
  });
}

template <class T>
void eliminate(const Factors& factors, int64_t first, int64_t end) {
  const Array& a = factors.packed;
  const int64_t size = rows_of(a);
  if (end - first <= kColumnsOfABlock)
    return eliminate_block<T, kAnySize>(block(a, first, size, first, end), factors, first);
  const int64_t cut = middle(first, end, kColumnsOfABlock);
  const Array beside = block(a, first, cut, cut, end);
  eliminate<T>(factors, first, cut);
  substitute(block(a, first, cut, first, cut), {false, true}, beside);
  subtract_product(block(a, cut, size, first, cut), beside, block(a, cut, size, cut, end));
  eliminate<T>(factors, cut, end);
}

}  // namespace

void lu(const Array& a, const Array& factors, const Array& order, const Array& parity) {
  const fuse::Unqueued at_once;
  if (a.numel() == 0) return void(filled(parity, 1));
  with_real_type_and_size(a, rows_of(a), [&]<class T, int N>() {
    if (rows_of(a) < kLeastToCut) return eliminate_block<T, N>(a, {factors, order, parity}, 0);
    eliminate<T>({copied(a, factors), order, parity}, 0, rows_of(a));
  });
}

}  // namespace gradus::kernels::factorise
