#include <gradus/kernels/factorise/eigen.h>
#include <gradus/kernels/factorise/join.h>

#include <Eigen/Eigenvalues>

namespace gradus::kernels::factorise {
namespace {

constexpr int64_t kLeastToCut = 64;
constexpr int64_t kRowsOfABlock = 16;

// Replaces the diagonal of a tridiagonal matrix with its eigenvalues, in no order, and the zeros of `vectors`
// with a row for each. Returns whether that converged.
template <class T>
bool decompose_band(std::span<double> diagonal, const double* beside, const Array& vectors) {
  const int64_t size = rows_of(vectors);
  if (size <= kRowsOfABlock) {
    Eigen::Map<Eigen::VectorXd> values(diagonal.data(), size);
    Eigen::SelfAdjointEigenSolver<Matrix<double>> solver;
    // Eigen takes the eigenvalues to be at most 1, or else asks for more digits than they have.
    const auto links = Eigen::VectorXd::Map(beside, size - 1);
    const double unit = std::max(values.lpNorm<Eigen::Infinity>() + 2 * links.lpNorm<Eigen::Infinity>(), 1.0);
    solver.computeFromTridiagonal(values / unit, links / unit);
    values = solver.eigenvalues() * unit;
    store(solver.eigenvectors(), Stack<T>(vectors)[0].transposed());
    return solver.info() == Eigen::Success;
  }
  const int64_t cut = size / 2;
  const double link = beside[cut - 1];
  const std::span early = diagonal.first(static_cast<size_t>(cut));
  const std::span late = diagonal.subspan(early.size());
  early.back() -= std::abs(link);
  late.front() -= std::abs(link);
  return decompose_band<T>(early, beside, block(vectors, 0, cut, 0, cut)) &&
         decompose_band<T>(late, beside + cut, block(vectors, cut, size, cut, size)) &&
         join_halves(diagonal, cut, link, vectors);
}

// `basis` may have no data.
template <class T>
void decompose_in_blocks(Strided<T> given, Strided<T> spectrum, Strided<T> basis) {
  const int64_t size = given.rows;
  const auto square = [&] { return empty({size, size}, detail::dtype_of<T>(), Device::cpu()); };
  Matrix<T> matrix;
  load(given, matrix);
  matrix.template triangularView<Eigen::StrictlyUpper>().setZero();
  const T unit = std::max(matrix.cwiseAbs().maxCoeff(), std::numeric_limits<T>::denorm_min());
  const Eigen::Tridiagonalization<Matrix<T>> band(matrix / unit);

  Eigen::VectorXd values = band.diagonal().template cast<double>();
  Eigen::VectorXd beside = band.subDiagonal().template cast<double>();
  // Eigen would go on at links far below the rounding, until its steps underflow and it stalls.
  for (double& link : beside)
    if (std::abs(link) < std::numeric_limits<T>::epsilon() / 2) link = 0;
  const Array rows = filled(square(), 0);
  if (!decompose_band<T>({values.data(), static_cast<size_t>(size)}, beside.data(), rows)) {
    spectrum(0) = std::numeric_limits<T>::quiet_NaN();
    return;
  }
  const std::vector<int64_t> order = rising_order(values);
  for (int64_t k = 0; k < size; ++k) spectrum(k) = static_cast<T>(values[order.data()[k]] * unit);
  if (basis.data == nullptr) return;

  // The reflections leave the first row alone.
  const Array columns = copied(transposed(rows), square());
  const Array mirrors = block(rows, 1, size, 0, size - 1);
  store_mirrors(band.packedMatrix().bottomRows(size - 1), band.householderCoefficients(),
                Stack<T>(mirrors)[0]);
  reflect_back(mirrors, block(columns, 1, size, 0, size), false);
  const Strided<T> unsorted = Stack<T>(columns)[0];
  for (int64_t row = 0; row < size; ++row)
    for (int64_t k = 0; k < size; ++k) basis(row, k) = unsorted(row, order.data()[k]);
}

// Eigen alone stalls on a few matrices, for the two reasons above.
template <class T, int N>
bool try_decomposing_whole(Strided<T> given, Strided<T> spectrum, Strided<T> basis, Matrix<T, N>& matrix,
                           Eigen::SelfAdjointEigenSolver<Matrix<T, N>>& solver) {
  load(given, matrix);
  solver.compute(matrix, basis.data != nullptr ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  store(solver.eigenvalues(), spectrum);
  if (basis.data != nullptr) store(solver.eigenvectors(), basis);
  return solver.info() == Eigen::Success;
}

}  // namespace

void eigh(const Array& a, const Array& values, const Array& vectors) {
  const fuse::Unqueued at_once;
  with_real_type_and_size(a, rows_of(a), [&]<class T, int N>() {
    const Stack<T> given(a), spectra(values), bases(vectors);
    given.share_out([&](int64_t begin, int64_t end) {
      Matrix<T, N> matrix;
      Eigen::SelfAdjointEigenSolver<Matrix<T, N>> solver;
      for (int64_t i = begin; i < end; ++i)
        if (given.rows() >= kLeastToCut ||
            !try_decomposing_whole(given[i], spectra[i], bases[i], matrix, solver))
          decompose_in_blocks(given[i], spectra[i], bases[i]);
    });
  });
}

}  // namespace gradus::kernels::factorise
