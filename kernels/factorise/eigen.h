// Include this before any header of Eigen.
#pragma once

// Under a name of its own, this copy cannot clash with one that a program has built with other flags.
#define Eigen gradus_eigen  // NOLINT
#define EIGEN_MPL2_ONLY
#define EIGEN_DONT_PARALLELIZE

#include <gradus/kernels/factorise/blocks.h>

#include <Eigen/Core>
#include <numeric>

namespace gradus::kernels::factorise {

static_assert(kAnySize == Eigen::Dynamic);

template <class T, int N = kAnySize>
using Matrix = Eigen::Matrix<T, N, N>;

/// Eigen works on copies, whose alignment, and so whose order of sums, is the same for every matrix.
template <class T, class Target>
void load(Strided<T> from, Target& to) {
  to.resize(from.rows, from.cols);
  for (int64_t row = 0; row < to.rows(); ++row)
    for (int64_t col = 0; col < to.cols(); ++col) to(row, col) = from(row, col);
}

template <class Source, class T>
void store(const Source& from, Strided<T> to) {
  for (int64_t row = 0; row < from.rows(); ++row)
    for (int64_t col = 0; col < from.cols(); ++col) to(row, col) = static_cast<T>(from(row, col));
}

/// The places of `values`, from that of the lowest.
std::vector<int64_t> rising_order(const auto& values) {
  std::vector<int64_t> order(static_cast<size_t>(values.size()));
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int64_t k) { return values[k]; });
  return order;
}

/// As `reflect` takes them, from Eigen's reflections, whose tails lie below the diagonal of `packed`.
template <class T>
void store_mirrors(const auto& packed, const auto& weights, Strided<T> to) {
  for (int64_t row = 0; row < to.rows; ++row)
    for (int64_t col = 0; col < to.cols; ++col)
      to(row, col) = row < col || weights[col] == 0 ? 0 : row == col ? 1 : packed(row, col);
}

}  // namespace gradus::kernels::factorise
