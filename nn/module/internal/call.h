// What surrounds the call of a module.
#pragma once

#include <gradus/core/function_ref.h>
#include <gradus/nn/module/module.h>

namespace gradus::detail {

/// Runs `body` as the work of `module`: an Error from it gains the path to where it arose. The
/// module's copies agree before and after, and its first call is checked for members that are not listed.
void run_in(const nn::Module& module, FunctionRef<void()> body, const Tensor& input);

/// The same for a `body` with a result.
template <class Body>
auto call_in(const nn::Module& module, const Body& body, const Tensor& input = {}) {
  decltype(body()) result;
  run_in(
      module, [&] { result = body(); }, input);
  return result;
}

}  // namespace gradus::detail
