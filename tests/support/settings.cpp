#include "support/settings.h"

#include <gradus/kernels/cpu/simd/targets.h>

#include <doctest/doctest.h>

namespace gradus::testing {

void for_each_simd_target(detail::FunctionRef<void()> body) {
  if (device().is_cuda()) return body();
  struct BackToBest {
    ~BackToBest() { kernels::cpu::use_target(kernels::cpu::available_targets().front()); }
  } const restore;
  for (const std::string& target : kernels::cpu::available_targets()) {
    INFO("SIMD target ", target);
    kernels::cpu::use_target(target);
    body();
  }
}

}  // namespace gradus::testing
