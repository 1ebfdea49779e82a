#include <gradus/kernels/cpu/cpu_backend.h>

GRADUS_SIMD_BEGIN

detail::Ref<detail::Storage> CpuBackend::allocate(size_t bytes) { return detail::host_storage(bytes); }

GRADUS_SIMD_END

namespace gradus::kernels::cpu::HWY_NAMESPACE {

StagedBackend& backend() {
  static auto* const instance = new CpuBackend;  // never destroyed: globals may compute while they are
  return *instance;
}

}  // namespace gradus::kernels::cpu::HWY_NAMESPACE
