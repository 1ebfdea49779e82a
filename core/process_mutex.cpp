#include <gradus/core/process_mutex.h>

#include <pthread.h>

namespace gradus::detail {
namespace {

constexpr uint32_t kAwaited = 1;  // added to twice the generation

constinit uint32_t generation = 1;  // a child's is one more than its parent's

[[gnu::constructor]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { ++generation; });
}

}  // namespace

void ProcessMutex::lock() {
  const uint32_t held = 2 * generation;
  if (uint32_t free = 0; holder_.compare_exchange_strong(free, held)) return;
  while (holder_.exchange(held + kAwaited) / 2 == generation) holder_.wait(held + kAwaited);
}

// To notify is a system call as soon as any thread sleeps, as those of the pool do.
void ProcessMutex::unlock() {
  if (holder_.exchange(0) % 2 == kAwaited) holder_.notify_one();
}

}  // namespace gradus::detail
