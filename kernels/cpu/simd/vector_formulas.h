// The formulas of formulas.inc on vectors, for `map` and for kernels that fuse them.
#pragma once

#include <gradus/kernels/cpu/simd/math.h>

GRADUS_SIMD_BEGIN
namespace formulas {

// NOLINTBEGIN(bugprone-macro-parentheses): `parameters` brings its own
#define GRADUS_FORMULA(name, takes, parameters, ...) \
  struct name {                                      \
    template <class V>                               \
    static HWY_INLINE V apply parameters {           \
      return __VA_ARGS__;                            \
    }                                                \
  };
// NOLINTEND(bugprone-macro-parentheses)
#include <gradus/kernels/formulas.inc>
#undef GRADUS_FORMULA

}  // namespace formulas
GRADUS_SIMD_END
