// Random tensors.
#pragma once

#include <gradus/ops/creation.h>
#include <gradus/ops/random/generator.h>

namespace gradus {

/// Uniform numbers in [0, 1).
Tensor rand(const Shape& shape, const TensorOptions& options = {});
/// Normal numbers with mean 0 and deviation 1.
Tensor randn(const Shape& shape, const TensorOptions& options = {});
/// Uniform integers in [low, high), by default as int64. A dtype that cannot hold each of them is refused.
Tensor randint(int64_t low, int64_t high, const Shape& shape, const TensorOptions& options = {});
/// The numbers 0 to `n` - 1 in a random order, by default as int64. The dtype must hold each of them.
Tensor randperm(Integer n, const TensorOptions& options = {});

/// `rand` with the shape, dtype and device of `model`.
Tensor rand_like(const Tensor& model, const TensorOptions& options = {});
/// `randn` like `model`.
Tensor randn_like(const Tensor& model, const TensorOptions& options = {});
/// `randint` like `model`.
Tensor randint_like(const Tensor& model, int64_t low, int64_t high, const TensorOptions& options = {});

}  // namespace gradus
