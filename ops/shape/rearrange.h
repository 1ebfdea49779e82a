// Copies of a tensor with its elements moved, repeated or left out.
#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// Reverses each of `dims`.
Tensor flip(const Tensor& x, const Dims& dims);
/// Moves the elements along each of `dims` by its shift, round the end. With no dims, `x` is rolled
/// as if flattened.
Tensor roll(const Tensor& x, const Shape& shifts, const Dims& dims = {});
/// The whole of `x`, so many times along each dimension. Extra counts make leading dimensions.
Tensor repeat(const Tensor& x, const Shape& repeats);
/// Each position of `dim`, or else each element, `repeats` times in a row.
Tensor repeat_interleave(const Tensor& x, Integer repeats, std::optional<Integer> dim = std::nullopt);
/// The same with a count for each position.
Tensor repeat_interleave(const Tensor& x, const Tensor& repeats, std::optional<Integer> dim = std::nullopt);

/// Zeroes what lies above a diagonal of the last two dimensions. A positive one is above the main one.
Tensor tril(const Tensor& x, Integer diagonal = 0);
/// Zeroes what lies below it.
Tensor triu(const Tensor& x, Integer diagonal = 0);
/// A copy of a matrix's `diagonal`, or the matrix that has a vector there.
Tensor diag(const Tensor& x, Integer offset = 0);

}  // namespace gradus
