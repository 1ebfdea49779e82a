// Reductions. With no `dims`, they reduce over all dimensions.
#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Options of the reductions.
struct ReduceOptions {
  bool keepdim = false;  ///< keeps each reduced dimension, with size 1
};

/// The sum. Bools and integers give int64. Long sums are blocked, and so keep their precision.
Tensor sum(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});
/// The product along `dims`, or with no dims of all elements.
Tensor prod(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});
/// The mean of a floating-point tensor.
Tensor mean(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});
/// log(sum(exp(x))), without overflow.
Tensor logsumexp(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});

/// The largest value. NaN wins, and ties share the gradient evenly.
Tensor amax(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});
/// The smallest value.
Tensor amin(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});

/// The int64 position of the first largest value along `dim`, or else in the flattened tensor.
Tensor argmax(const Tensor& x, std::optional<Integer> dim = std::nullopt, const ReduceOptions& options = {});
/// The position of the first smallest value.
Tensor argmin(const Tensor& x, std::optional<Integer> dim = std::nullopt, const ReduceOptions& options = {});

/// Chosen elements, and their int64 positions.
struct ValuesAndIndices {
  Tensor values;
  Tensor indices;
};

/// The largest of all elements: `amax(x)`.
Tensor max(const Tensor& x);
/// The first largest value along `dim` and its position. Only that element gets a gradient.
ValuesAndIndices max(const Tensor& x, Integer dim, const ReduceOptions& options = {});
/// The smallest of all elements: `amin(x)`.
Tensor min(const Tensor& x);
/// The first smallest value along `dim` and its position.
ValuesAndIndices min(const Tensor& x, Integer dim, const ReduceOptions& options = {});

}  // namespace gradus
