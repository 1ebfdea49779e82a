#pragma once

#include <gradus/kernels/host_device.h>

#include <cstdint>
#include <type_traits>

namespace gradus::kernels {

/// What a scatter does with each value that it brings to a target. With Assign the last one wins. Those after
/// it take arrays of one compute type.
enum class Combine : uint8_t { Add, Assign, Multiply, Max, Min };

/// NaN wins over any number, and integers wrap.
template <class T>
GRADUS_HOST_DEVICE inline T combined(Combine how, T target, T value) {
  using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  const bool stays = target != target;  // NOLINT(misc-redundant-expression)
  switch (how) {
    case Combine::Add:
      return static_cast<T>(static_cast<Wrapping>(target) + static_cast<Wrapping>(value));
    case Combine::Multiply:
      return static_cast<T>(static_cast<Wrapping>(target) * static_cast<Wrapping>(value));
    case Combine::Max:
      return stays ? target : target > value ? target : value;  // in two steps, the second needs no branch
    case Combine::Min:
      return stays ? target : target < value ? target : value;
    default:
      return value;
  }
}

}  // namespace gradus::kernels
