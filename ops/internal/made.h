// What the functions that make tensors share.
#pragma once

#include <gradus/ops/creation.h>
#include <gradus/ops/internal/support.h>

namespace gradus::detail {

/// `options`, with the dtype and device of `model` where it names none.
TensorOptions like(const char* op, const Tensor& model, TensorOptions options);

/// A new leaf of `values`, converted as `options` asks. `dtype` stands in if that names none.
Tensor finish(Array values, DType dtype, const TensorOptions& options);

}  // namespace gradus::detail
