// Convolution ties an input, a weight and an output together, and any two of them give the third.
// The gradients of each of these three ops are the other two.
#pragma once

#include <gradus/ops/internal/support.h>

namespace gradus::detail {

/// The output, of `shape`. `bias` may be undefined.
Tensor convolve(const kernels::Convolution& conv, const Tensor& x, const Tensor& weight, const Tensor& bias,
                const Shape& shape, const char* op = "conv2d");

/// The input's gradient, of `shape`, for the output's gradient `y`: a transposed convolution.
Tensor convolve_to_input(const kernels::Convolution& conv, const Tensor& y, const Tensor& weight,
                         const Shape& shape, const char* op = "conv2d's input gradient");

/// The weight's gradient, of `shape`, for the output's gradient `y`.
Tensor convolve_to_weight(const kernels::Convolution& conv, const Tensor& y, const Tensor& x,
                          const Shape& shape);

}  // namespace gradus::detail
