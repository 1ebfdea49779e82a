// Row norms whose rows are the groups of channels-last images: [N, groups, channels of a group, pixels].
// Each of these returns false for other rows, or for values that need rescaling.
#pragma once

#include <gradus/kernels/cpu/cpu_backend.h>
#include <gradus/kernels/row_norm.h>

GRADUS_SIMD_BEGIN

bool try_groups(const RowNorm& norm, const Array& x, const Array& out);
bool try_groups_backward(const RowNorm& norm, const Array& grad, const Array& x, const Array& x_grad);

GRADUS_SIMD_END
