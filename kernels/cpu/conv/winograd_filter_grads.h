// All the taps that join one channel to one filter have the rounding error of the 36 sums that they come
// from. A tap may be far smaller than those by chance. If that holds in the total over a channel or a filter,
// it has values that some taps never meet, and it is computed again as plain sums.
#pragma once

#include <gradus/kernels/cpu/conv/winograd_tiles.h>

GRADUS_SIMD_BEGIN
namespace winograd {

/// Returns false, and corrects nothing, if some sum is not finite or too large to transform.
bool repair_filter_grads(const Tiles& inputs, const Tiles& grads, const SumSizes& sizes,
                         const Filters& filters);

}  // namespace winograd
GRADUS_SIMD_END
