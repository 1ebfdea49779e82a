#include <gradus/kernels/factorise/eigen.h>

#include <Eigen/QR>

namespace gradus::kernels::factorise {
namespace {

constexpr int64_t kColumnsOfABlock = 16;

// Eigen's squares may not fit where the elements do. A column's scale changes only its own part of R.
template <class T, int N>
void divide_by_units(Matrix<T, N>& matrix, Eigen::Vector<T, N>& units) {
  units.resize(matrix.cols());
  for (int64_t col = 0; col < matrix.cols(); ++col) {
    const T largest = matrix.col(col).cwiseAbs().maxCoeff();
    units[col] = largest > 0 && std::isfinite(largest) ? largest : 1;
    matrix.col(col) /= units[col];
  }
}

template <class T, int N>
void store_triangle(const Matrix<T, N>& matrix, const Eigen::Vector<T, N>& units, Strided<T> r) {
  for (int64_t row = 0; row < r.rows; ++row)
    for (int64_t col = 0; col < r.cols; ++col) r(row, col) = col < row ? 0 : matrix(row, col) * units[col];
}

// The steps of HouseholderQR from column K on, but with blocks whose sizes are constants.
template <int K, class T, int N>
void reflect_from(Matrix<T, N>& matrix, Matrix<T, N>& basis) {
  if constexpr (constexpr int kRest = N - K; kRest > 1) {
    Eigen::Vector<T, kRest - 1> tail;
    T weight;
    matrix.col(K).template tail<kRest>().makeHouseholder(tail, weight, matrix(K, K));
    Eigen::Vector<T, kRest> mirror;
    mirror << 1, tail;
    const auto reflect_columns = [&](Matrix<T, N>& x, int first) {
      for (int col = first; col < N; ++col) {
        auto column = x.col(col).template tail<kRest>();
        column -= weight * mirror.dot(column) * mirror;
      }
    };
    reflect_columns(matrix, K + 1);
    reflect_from<K + 1>(matrix, basis);
    reflect_columns(basis, K);
  }
}

// Zeros that make a matrix square change neither factor.
template <class T, int N>
void factorise_tiny(const Array& a, const Array& q, const Array& r) {
  const Stack<T> given(a), bases(q), triangles(r);
  given.share_out([&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      Matrix<T, N> matrix = Matrix<T, N>::Zero();
      Matrix<T, N> basis = Matrix<T, N>::Identity();
      Eigen::Vector<T, N> units;
      auto corner = matrix.topLeftCorner(given.rows(), given.cols());
      load(given[i], corner);
      divide_by_units(matrix, units);
      reflect_from<0>(matrix, basis);
      store_triangle(matrix, units, triangles[i]);
      if (q.defined()) store(basis.topLeftCorner(bases.rows(), bases.cols()), bases[i]);
    }
  });
}

// Replaces a few columns with their R, and writes their mirrors.
template <class T>
void factorise_block(const Array& a, const Array& mirrors) {
  const Stack<T> given(a), found(mirrors);
  given.share_out([&](int64_t begin, int64_t end) {
    Matrix<T> matrix;
    Eigen::Vector<T, kAnySize> units, weights(found.cols()), workspace(given.cols());
    for (int64_t i = begin; i < end; ++i) {
      load(given[i], matrix);
      divide_by_units(matrix, units);
      Eigen::internal::householder_qr_inplace_unblocked(matrix, weights, workspace.data());
      store_triangle(matrix, units, given[i]);
      store_mirrors(matrix, weights, found[i]);
    }
  });
}

// The same for the columns from `first` up to `end`, where those that have no row of their own only follow.
template <class T>
void factorise_columns(const Array& a, const Array& mirrors, int64_t first, int64_t end) {
  const auto part = [&](const Array& x, int64_t left, int64_t right) {
    return block(x, first, rows_of(x), left, right);
  };
  const int64_t last = std::min(end, cols_of(mirrors));
  if (first == last) return;
  if (end - first <= kColumnsOfABlock)
    return factorise_block<T>(part(a, first, end), part(mirrors, first, last));
  const int64_t cut = std::min({middle(first, end, kColumnsOfABlock), first + kReflectionsTogether, last});
  factorise_columns<T>(a, mirrors, first, cut);
  reflect(part(mirrors, first, cut), false, part(a, cut, end));
  factorise_columns<T>(a, mirrors, cut, end);
}

template <class T>
void factorise_in_blocks(const Array& a, const Array& q, const Array& r) {
  const fuse::Unqueued at_once;
  const int64_t rows = rows_of(a);
  const int64_t count = std::min(rows, cols_of(a));
  const Array work = copied(a, matrices_like(a, rows, cols_of(a)));
  const Array mirrors = filled(matrices_like(a, rows, count), 0);
  factorise_columns<T>(work, mirrors, 0, cols_of(a));
  copy(block(work, 0, rows_of(r), 0, cols_of(a)), r);
  if (!q.defined()) return;

  const Stack<T> bases(filled(q, 0));
  for (int64_t i = 0; i < bases.count(); ++i)
    for (int64_t k = 0; k < bases.cols(); ++k) bases[i](k, k) = 1;
  reflect_back(mirrors, q, true);
}

}  // namespace

void qr(const Array& a, const Array& q, const Array& r) {
  with_real_type_and_size(a, std::max(rows_of(a), cols_of(a)), [&]<class T, int N>() {
    if constexpr (N == kAnySize) {
      factorise_in_blocks<T>(a, q, r);
    } else {
      factorise_tiny<T, N>(a, q, r);
    }
  });
}

}  // namespace gradus::kernels::factorise
