#include <gradus/core/device.h>
#include <gradus/core/internal/check.h>

#include <ostream>

namespace gradus {

Device Device::cuda(int index) {
  GRADUS_CHECK(index >= 0, "Device::cuda: the index {} is negative", index);
  Device device;
  device.index_ = index;
  return device;
}

std::string to_string(Device device) {
  return device.is_cpu() ? "cpu" : fmt::format("cuda:{}", device.index());
}

std::ostream& operator<<(std::ostream& stream, Device device) { return stream << to_string(device); }

}  // namespace gradus
