#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include <cstdint>

namespace gradus::detail {

/// The T at `address`, which may be no pointer at all. Zero if nothing can be read there.
template <class T = uintptr_t>
T peek(uintptr_t address) {
  constexpr uintptr_t kLowest = 1 << 16;
  T value{};
  if (address < kLowest || address >> 48 != 0 || address % alignof(T) != 0) return value;
  const iovec to{&value, sizeof(T)};
  const iovec from{reinterpret_cast<void*>(address), sizeof(T)};  // NOLINT(performance-no-int-to-ptr)
  return process_vm_readv(getpid(), &to, 1, &from, 1, 0) > 0 ? value : T{};
}

}  // namespace gradus::detail
