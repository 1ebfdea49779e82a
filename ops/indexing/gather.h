// Reading and writing by integer index tensors. An index that is negative or too large throws.
#pragma once

#include <gradus/ops/operand.h>

namespace gradus {

/// out[i][j] = x[i][index[i][j]] for `dim` 1, and so on. The result has the shape of `index`.
Tensor gather(const Tensor& x, Integer dim, const Tensor& index);
/// The positions of `dim` that the vector `index` lists, in its order.
Tensor index_select(const Tensor& x, Integer dim, const Tensor& index);
/// A copy of `x` with out[i][index[i][j]] = source[i][j] for `dim` 1, and so on. Where an index
/// repeats, the last value wins.
Tensor scatter(const Tensor& x, Integer dim, const Tensor& index, const TensorOrScalar& source);
/// The same, adding. The order of the sums is fixed, so a run repeats exactly.
Tensor scatter_add(const Tensor& x, Integer dim, const Tensor& index, const TensorOrScalar& source);
/// A copy of `x` with position i of `dim` of `source` added to position `index[i]`.
Tensor index_add(const Tensor& x, Integer dim, const Tensor& index, const Tensor& source);
/// The same, overwriting. Where an index repeats, the last position wins.
Tensor index_copy(const Tensor& x, Integer dim, const Tensor& index, const Tensor& source);
/// A copy of `x` with `value` at the positions of `dim` that the vector `index` lists.
Tensor index_fill(const Tensor& x, Integer dim, const Tensor& index, const Scalar& value);
/// An int64 tensor with a new last dimension, which is 1 at each label. With `num_classes` -1, that
/// dimension ends at the largest label.
Tensor one_hot(const Tensor& labels, Integer num_classes = -1);

/// The int64 coordinates of the elements that are not zero, one row each, in row-major order. The
/// host waits for their number.
Tensor nonzero(const Tensor& x);

}  // namespace gradus
