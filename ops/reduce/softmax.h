#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {

/// exp(x) over its sum along `dim`, without overflow.
Tensor softmax(const Tensor& x, Integer dim);
/// log(softmax(x, dim)), without overflow.
Tensor log_softmax(const Tensor& x, Integer dim);

}  // namespace gradus
