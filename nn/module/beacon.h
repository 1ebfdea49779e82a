#pragma once

#include <atomic>
#include <cstdint>

namespace gradus {
namespace nn {
class Buffer;
class Module;
}  // namespace nn

namespace detail {

/// A part of each module and buffer that can be told from any other bytes. C++ cannot list the members of
/// a class, so this is how one that GRADUS_MEMBERS leaves out is found.
class Beacon {
 public:
  explicit Beacon(const nn::Module* owner) : module(owner) {}
  explicit Beacon(const nn::Buffer* owner) : buffer(owner) {}
  Beacon(const Beacon&) = delete;
  Beacon& operator=(const Beacon&) = delete;
  ~Beacon() { signal_ = 0; }

  /// What the first word of a living one at `address` holds.
  static uintptr_t signal_at(uintptr_t address) { return address ^ 0x9e3779b97f4a7c15; }

 private:
  // Atomic, or the destructor's store would be dropped.
  std::atomic<uintptr_t> signal_ = signal_at(reinterpret_cast<uintptr_t>(this));

 public:
  const nn::Module* const module = nullptr;
  const nn::Buffer* const buffer = nullptr;
};

}  // namespace detail
}  // namespace gradus
