// Attention for a query or two, as in generating text. They would leave a tile's lanes idle, so the
// vectors run along the features instead, and the keys and values are read where they lie.
#pragma once

#include <gradus/kernels/attention.h>
#include <gradus/kernels/cpu/simd/simd.h>

GRADUS_SIMD_BEGIN

bool suits_decoding(const Attention& attention);

void decode(const Attention& attention, const detail::Array& out);

GRADUS_SIMD_END
