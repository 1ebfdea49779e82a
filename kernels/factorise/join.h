#pragma once

#include <gradus/kernels/arrays.h>

namespace gradus::kernels::factorise {

/// A symmetric tridiagonal matrix, whose norm is 1 or more, has `link` between the rows on either side of
/// `cut`. Its two halves, each with |link| taken off the diagonal there, have the eigenvalues `values`, in
/// any order, and the rows of `vectors` for them. Replaces those with the whole's, and returns whether that
/// converged.
bool join_halves(std::span<double> values, int64_t cut, double link, const Array& vectors);

}  // namespace gradus::kernels::factorise
