#include <gradus/core/cuda.h>
#include <gradus/core/internal/check.h>
#include <gradus/kernels/backend.h>
#include <gradus/kernels/cpu/simd/targets.h>
#include <gradus/kernels/cuda/runtime/devices.h>
#include <gradus/kernels/fuse/scope.h>

namespace gradus {
namespace {

std::atomic<bool> tf32_is_allowed = false;

}  // namespace

Device Device::best() { return cuda::is_available() ? cuda() : cpu(); }

bool cuda::is_available() { return device_count() > 0; }
void cuda::set_allow_tf32(bool allow) { tf32_is_allowed = allow; }
bool cuda::allows_tf32() { return tf32_is_allowed; }

namespace kernels {

Backend& backend(Device device) {
  if (!device.is_cpu()) return cuda::backend_of(device);
  return fuse::is_in_use() ? *fuse::queueing_backend : cpu::current_backend();
}

void fail_index(const Indexing& indexing, int64_t index, int64_t size) {
  detail::fail("{}: the {} {} is out of range [0, {})", indexing.op, indexing.noun, index, size);
}

}  // namespace kernels
}  // namespace gradus
