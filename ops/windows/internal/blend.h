// The op behind all smooth resizing.
#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus::detail {

/// Which old positions each new one reads, and how much of each. Both are [new positions, taps], dense and
/// on the CPU.
struct Taps {
  Taps(int64_t count, int64_t taps);

  Tensor positions;  ///< int64
  Tensor weights;    ///< float64
};

/// Resizes one dimension of the floats `x`.
Tensor blend(const char* op, const Tensor& x, int64_t dim, const Taps& taps);

}  // namespace gradus::detail
