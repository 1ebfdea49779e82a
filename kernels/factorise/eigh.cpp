#include <gradus/kernels/factorise/eigen.h>
#include <gradus/kernels/factorise/join.h>

#include <Eigen/Eigenvalues>
#include <numeric>

namespace gradus::kernels::factorise {
namespace {

constexpr int64_t kLeastToCut = 64;
constexpr int64_t kRowsOfABlock = 16;

template <class T, int N>
void decompose_whole(const Array& a, const Array& values, const Array& vectors) {
  const Stack<T> given(a), spectra(values), bases(vectors);
  given.share_out([&](int64_t begin, int64_t end) {
    Matrix<T, N> matrix;
    Eigen::SelfAdjointEigenSolver<Matrix<T, N>> solver(given.rows());
    for (int64_t i = begin; i < end; ++i) {
      load(given[i], matrix);
      solver.compute(matrix, vectors.defined() ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
      store(solver.eigenvalues(), spectra[i]);
      if (solver.info() != Eigen::Success) spectra[i](0) = std::numeric_limits<T>::quiet_NaN();
      if (vectors.defined()) store(solver.eigenvectors(), bases[i]);
    }
  });
}

// Replaces the diagonal of a tridiagonal matrix with its eigenvalues, in no order, and the zeros of `vectors`
// with a row for each. Returns whether that converged.
template <class T>
bool decompose_band(std::span<double> diagonal, const T* beside, const Array& vectors) {
  const int64_t size = rows_of(vectors);
  if (size <= kRowsOfABlock) {
    Eigen::Map<Eigen::VectorXd> values(diagonal.data(), size);
    Eigen::SelfAdjointEigenSolver<Matrix<T>> solver;
    solver.computeFromTridiagonal(values.cast<T>(), Eigen::Vector<T, kAnySize>::Map(beside, size - 1));
    values = solver.eigenvalues().template cast<double>();
    store(solver.eigenvectors(), Stack<T>(vectors)[0].transposed());
    return solver.info() == Eigen::Success;
  }
  const int64_t cut = size / 2;
  const double link = beside[cut - 1];
  const std::span early = diagonal.first(static_cast<size_t>(cut));
  const std::span late = diagonal.subspan(early.size());
  early.back() -= std::abs(link);
  late.front() -= std::abs(link);
  return decompose_band(early, beside, block(vectors, 0, cut, 0, cut)) &&
         decompose_band(late, beside + cut, block(vectors, cut, size, cut, size)) &&
         join_halves(diagonal, cut, link, vectors);
}

// `basis` may have no data.
template <class T>
void decompose_large(Strided<T> given, Strided<T> spectrum, Strided<T> basis) {
  const int64_t size = given.rows;
  const auto square = [&] { return empty({size, size}, detail::dtype_of<T>(), Device::cpu()); };
  Matrix<T> matrix;
  load(given, matrix);
  matrix.template triangularView<Eigen::StrictlyUpper>().setZero();
  const T unit = std::max(matrix.cwiseAbs().maxCoeff(), std::numeric_limits<T>::denorm_min());
  const Eigen::Tridiagonalization<Matrix<T>> band(matrix / unit);

  Eigen::VectorXd values = band.diagonal().template cast<double>();
  const Eigen::Vector<T, kAnySize> beside = band.subDiagonal();
  const Array rows = filled(square(), 0);
  if (!decompose_band({values.data(), static_cast<size_t>(size)}, beside.data(), rows)) {
    spectrum(0) = std::numeric_limits<T>::quiet_NaN();
    return;
  }
  std::vector<int64_t> order(static_cast<size_t>(size));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int64_t k) { return values[k]; });
  for (int64_t k = 0; k < size; ++k) spectrum(k) = static_cast<T>(values[order.data()[k]] * unit);
  if (basis.data == nullptr) return;

  // The reflections leave the first row alone.
  const Array columns = copied(transposed(rows), square());
  const Array mirrors = block(rows, 1, size, 0, size - 1);
  store_mirrors(band.packedMatrix().bottomRows(size - 1), band.householderCoefficients(),
                Stack<T>(mirrors)[0]);
  for (int64_t end = size - 1; end > 0; end -= kReflectionsTogether) {
    const int64_t first = std::max(end - kReflectionsTogether, int64_t{0});
    reflect(block(mirrors, first, size - 1, first, end), true, block(columns, first + 1, size, 0, size));
  }
  const Strided<T> unsorted = Stack<T>(columns)[0];
  for (int64_t row = 0; row < size; ++row)
    for (int64_t k = 0; k < size; ++k) basis(row, k) = unsorted(row, order.data()[k]);
}

}  // namespace

void eigh(const Array& a, const Array& values, const Array& vectors) {
  const fuse::Unqueued at_once;
  with_real_type_and_size(a, rows_of(a), [&]<class T, int N>() {
    if (rows_of(a) < kLeastToCut) return decompose_whole<T, N>(a, values, vectors);
    const Stack<T> given(a), spectra(values), bases(vectors);
    given.share_out([&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) decompose_large(given[i], spectra[i], bases[i]);
    });
  });
}

}  // namespace gradus::kernels::factorise
