// Spreads and lengths. With no `dims`, they reduce over all dimensions.
#pragma once

#include <gradus/ops/reduce/reduce.h>

namespace gradus {

/// Options of `var` and `stddev`.
struct VarianceOptions {
  double correction = 1;  ///< is taken from the count before dividing by it
  bool keepdim = false;
};

/// The variance, from each element's distance to the mean.
Tensor var(const Tensor& x, const Dims& dims = {}, const VarianceOptions& options = {});
/// Its square root: PyTorch's `std`. Where that is 0, so is its gradient.
Tensor stddev(const Tensor& x, const Dims& dims = {}, const VarianceOptions& options = {});

/// Options of `norm`.
struct NormOptions {
  double p = 2;  ///< any number; infinity gives the largest magnitude, and 0 counts what is not zero
  bool keepdim = false;
};

/// The vector p-norm. Where that is 0, so is its gradient.
Tensor norm(const Tensor& x, const Dims& dims = {}, const NormOptions& options = {});
// In PyTorch this number is p. Put a dimension in braces, or name p: `norm(x, {1})`, `norm(x, 1, {.p = 2})`.
void norm(const Tensor& x, std::integral auto, const ReduceOptions& = {}) = delete;

/// Options of `normalize`.
struct NormalizeOptions {
  double p = 2;
  Integer dim = 1;
  double eps = 1e-12;  ///< the least norm to divide by
};

/// `x` over its norm along a dimension.
Tensor normalize(const Tensor& x, const NormalizeOptions& options = {});

/// Options of `cosine_similarity`.
struct CosineSimilarityOptions {
  Integer dim = 1;
  double eps = 1e-8;  ///< the least norm to divide by
};

/// The cosine of the angle between `a` and `b` along a dimension. Their shapes broadcast.
Tensor cosine_similarity(const Tensor& a, const Tensor& b, const CosineSimilarityOptions& options = {});

}  // namespace gradus
