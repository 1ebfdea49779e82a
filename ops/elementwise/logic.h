// Truth values. Any element that is not zero is true, and each result is a bool tensor.
#pragma once

#include <gradus/ops/reduce/reduce.h>

namespace gradus {

/// Where both are true.
Tensor logical_and(const Tensor& a, const Tensor& b);
/// Where either is.
Tensor logical_or(const Tensor& a, const Tensor& b);
/// Where exactly one is.
Tensor logical_xor(const Tensor& a, const Tensor& b);
/// Where `x` is false.
Tensor logical_not(const Tensor& x);

// The same as operators. PyTorch's work on the bits of integers, so these refuse all but bools.
/// `logical_and`.
Tensor operator&(const Tensor& a, const Tensor& b);
/// `logical_or`.
Tensor operator|(const Tensor& a, const Tensor& b);
/// `logical_xor`.
Tensor operator^(const Tensor& a, const Tensor& b);
/// `logical_not`.
Tensor operator~(const Tensor& x);

/// Whether any element along `dims` is true, or with no dims any at all.
Tensor any(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});
/// Whether all are.
Tensor all(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});

/// Where `x` is NaN.
Tensor isnan(const Tensor& x);
/// Where it is infinite.
Tensor isinf(const Tensor& x);
/// Where it is neither.
Tensor isfinite(const Tensor& x);

/// Options of `nan_to_num`.
struct NanToNumOptions {
  double nan = 0;
  std::optional<double> posinf{};  ///< by default the dtype's largest number
  std::optional<double> neginf{};  ///< by default its lowest
};

/// `x` with numbers in place of NaN and the infinities.
Tensor nan_to_num(const Tensor& x, const NanToNumOptions& options = {});

}  // namespace gradus
