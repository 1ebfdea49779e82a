#include <gradus/core/process_mutex.h>

#include <pthread.h>

namespace gradus::detail {
namespace {

constinit uint32_t generation = 1;  // a child's is one more than its parent's

[[gnu::constructor]] void watch_for_forks() {
  pthread_atfork(nullptr, nullptr, [] { ++generation; });
}

}  // namespace

void ProcessMutex::lock() {
  while (holder_.exchange(generation) == generation) holder_.wait(generation);
}

void ProcessMutex::unlock() {
  holder_ = 0;
  holder_.notify_one();
}

}  // namespace gradus::detail
