#include <gradus/core/memory.h>
#include <gradus/kernels/fuse/allocation.h>
#include <gradus/kernels/fuse/scope.h>

#include <sys/mman.h>

namespace gradus::kernels::fuse {
namespace {

constexpr size_t kTinyBytes = 64;                  // these live in their handle
constexpr size_t kCreditBytes = size_t{64} << 20;  // promised between two questions to the system

struct Promises {
  size_t bytes = 0;  // since the queue was empty
  size_t credit = 0;
  int64_t reserved_bytes = 0;  // the allocator's when it last was empty
  bool is_short = false;
};

constinit thread_local Promises promises;

// Pages that are never touched cost nothing.
bool system_can_spare(size_t bytes) {
  void* const pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return pages != MAP_FAILED && munmap(pages, bytes) == 0;
}

bool has_queued() { return this_thread.queue != nullptr && busy_queues.load(std::memory_order_relaxed) > 0; }

bool try_to_promise(size_t bytes) {
  if (!has_queued()) {
    promises.bytes = 0;
    const int64_t reserved = gradus::cpu::memory_stats().reserved_bytes;
    if (std::exchange(promises.reserved_bytes, reserved) != reserved) promises.credit = 0;
  }
  if (bytes > promises.credit) {
    promises.credit = 0;
    // Twice over, for the kernels' own memory.
    if (bytes > SIZE_MAX / 4 || !system_can_spare(2 * (promises.bytes + bytes + kCreditBytes))) return false;
    promises.credit = bytes + kCreditBytes;
  }
  promises.credit -= bytes;
  promises.bytes += bytes;
  return true;
}

bool promise(size_t bytes) {
  if (try_to_promise(bytes)) return true;
  detail::run_queues.load()(false);
  promises.bytes = 0;
  return try_to_promise(bytes);
}

// A small result may wait for a large one, and would hold its memory all that time.
bool is_worth_delaying(size_t bytes) {
  return bytes >= detail::kLargeStorageBytes || (bytes > kTinyBytes && has_queued());
}

}  // namespace

detail::Ref<detail::Storage> allocate_in_scope(size_t bytes) {
  bool is_late = false;
  if (is_worth_delaying(bytes)) {
    is_late = promise(bytes);
    promises.is_short = !is_late;
  }
  detail::Ref<detail::Storage> storage =
      is_late ? detail::late_host_storage(bytes) : detail::host_storage(bytes);
  storage->scope_of_birth = this_thread.scopes;
  return storage;
}

bool is_memory_short() { return promises.is_short; }

}  // namespace gradus::kernels::fuse
