// What the losses share.
#pragma once

#include <gradus/ops/internal/support.h>
#include <gradus/ops/layers/loss.h>

namespace gradus::detail {

/// Throws if `reduction` is the one that only `kl_div` takes.
Reduction checked_reduction(Reduction reduction);

/// The widened terms themselves, their mean or their sum, as `dtype`.
Tensor reduce_loss(const Tensor& terms, Reduction reduction, DType dtype);

/// Throws unless `x` is floating-point and `target` has its shape and device.
void check_target(const char* op, const Tensor& x, const Tensor& target);

}  // namespace gradus::detail
