#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// The matrix product over the last two dimensions; the others broadcast. A vector is a row on the
/// left and a column on the right.
Tensor matmul(const Tensor& a, const Tensor& b);
/// The inner product of two vectors.
Tensor dot(const Tensor& a, const Tensor& b);
/// `matmul` of exactly [B, M, K] and [B, K, N].
Tensor bmm(const Tensor& a, const Tensor& b);
/// The matrix of each element of the vector `a` times each of `b`.
Tensor outer(const Tensor& a, const Tensor& b);
/// `x` [.., in] times the transpose of `weight` [out, in], plus `bias` [out] if that is defined.
Tensor linear(const Tensor& x, const Tensor& weight, const Tensor& bias = {});

}  // namespace gradus
