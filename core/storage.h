#pragma once

#include <gradus/core/device.h>
#include <gradus/core/ref.h>

namespace gradus::detail {

/// A run of bytes on a device, which arrays view. A subclass owns the bytes and frees them.
class Storage : public RefCounted {
 public:
  Storage(void* data, size_t bytes, Device device)
      : data_(static_cast<std::byte*>(data)), bytes_(bytes), device_(device) {}
  ~Storage() override {
    if (RefCounted* const tie = stand_in_tie_.load(std::memory_order_relaxed)) tie->drop_owner();
  }

  std::byte* data() const { return data_; }
  size_t bytes() const { return bytes_; }
  Device device() const { return device_; }

  /// Whether the memory is a user's, so that more than our own arrays may see it.
  virtual bool is_borrowed() const { return false; }

  /// Whether a user may hold its address.
  bool is_exposed() const { return is_exposed_.load(std::memory_order_relaxed) || is_borrowed(); }
  void expose() {
    if (!is_exposed()) is_exposed_.store(true, std::memory_order_relaxed);
  }

  /// What this shares with each copy that stands in for a view of it, so that each can tell whether any
  /// other lives.
  Ref<RefCounted> tie_for_stand_ins();
  bool has_stand_ins() const {
    const RefCounted* const tie = stand_in_tie_.load(std::memory_order_acquire);
    return tie != nullptr && !tie->has_one_owner();
  }

  /// Counts in-place writes, so that backward can tell that a saved value has changed.
  uint64_t version() const { return version_.load(std::memory_order_relaxed); }
  void bump_version() { version_.fetch_add(1, std::memory_order_relaxed); }

 private:
  std::byte* data_;
  size_t bytes_;
  Device device_;
  std::atomic<bool> is_exposed_ = false;
  std::atomic<uint64_t> version_ = 0;
  std::atomic<RefCounted*> stand_in_tie_ = nullptr;
};

/// Uninitialised CPU memory.
Ref<Storage> host_storage(size_t bytes);

/// Memory that the caller owns and keeps alive.
Ref<Storage> borrowed_storage(void* data, size_t bytes, Device device);

/// For tests: fills all new memory with 0xFF, which is NaN in every floating-point dtype.
void set_poison_new_memory(bool poison);
bool poisons_new_memory();

}  // namespace gradus::detail
