// Running totals, and the product. Bools and integers give int64.
#pragma once

#include <gradus/ops/reduce.h>

namespace gradus {

/// The sum of the elements up to each position of `dim`.
Tensor cumsum(const Tensor& x, Integer dim);
/// Their product. Its gradient is right at zeros too.
Tensor cumprod(const Tensor& x, Integer dim);
/// The product along `dims`, or with no dims of all elements.
Tensor prod(const Tensor& x, const Dims& dims = {}, const ReduceOptions& options = {});

}  // namespace gradus
