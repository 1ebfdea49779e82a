// `record` for the library's own sources. Their closures are tested to second order, and so run
// with no EscapeWatch.
#pragma once

#include <gradus/autograd/record.h>

namespace gradus::detail {

template <std::invocable<Backward&> Closure>
inline constexpr bool is_library_closure<Closure> = true;

}  // namespace gradus::detail
