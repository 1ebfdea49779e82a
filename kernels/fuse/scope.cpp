#include <gradus/kernels/fuse/queue.h>
#include <gradus/kernels/fuse/scope.h>

#include <pthread.h>

namespace gradus::kernels::fuse {
namespace {

// A scope borrows a queue. None is ever freed, so any thread may walk the list at any time.
struct Listed {
  Queue queue;
  std::atomic<bool> is_taken = true;
  Listed* next = nullptr;
};

constinit std::atomic<Listed*> first_listed = nullptr;
constinit std::mutex listing;

void run_queues(bool of_all_threads) {
  if (this_thread.queue != nullptr) {
    this_thread.queue->run("a read");
    this_thread.queue->throw_failure();
  }
  for (Listed* each = first_listed; of_all_threads && each != nullptr; each = each->next)
    each->queue.run("another thread");
}

// A child must not find a queue half run. This comes after the allocator's own call, so that a fork takes
// the locks in the order in which a queue does.
void watch_for_forks() {
  const auto lock = [] {
    listing.lock();
    for (Listed* each = first_listed; each != nullptr; each = each->next) each->queue.mutex().lock();
  };
  const auto unlock = [] {
    for (Listed* each = first_listed; each != nullptr; each = each->next) each->queue.mutex().unlock();
    listing.unlock();
  };
  pthread_atfork(lock, unlock, unlock);
}

Queue& borrow_queue() {
  for (Listed* each = first_listed; each != nullptr; each = each->next)
    if (!each->is_taken.load(std::memory_order_relaxed) && !each->is_taken.exchange(true)) return each->queue;
  static constinit pthread_once_t first_time = PTHREAD_ONCE_INIT;
  pthread_once(&first_time, watch_for_forks);
  detail::run_queues = run_queues;
  const std::lock_guard lock(listing);
  first_listed = new Listed{.queue = {}, .next = first_listed};
  return first_listed.load()->queue;
}

void give_back(const Queue& queue) {
  Listed* each = first_listed;
  while (&each->queue != &queue) each = each->next;
  each->is_taken = false;
}

}  // namespace

constinit thread_local ThreadState this_thread;
constinit std::atomic<int> busy_queues = 0;

bool open_scope(const Reporter& reporter) {
  if (std::exchange(this_thread.is_queueing, true)) return false;
  this_thread.scopes = this_thread.scopes % UINT32_MAX + 1;
  this_thread.reporter = &reporter;
  return true;
}

void close_scope(bool may_throw) {
  this_thread.is_queueing = false;
  Queue* const queue = std::exchange(this_thread.queue, nullptr);
  if (queue == nullptr) return;
  queue->run("the scope's end");
  const std::exception_ptr failure = queue->take_failure();
  give_back(*queue);
  if (failure && may_throw) std::rethrow_exception(failure);
}

Queue& own_queue() {
  if (this_thread.queue == nullptr) this_thread.queue = &borrow_queue();
  return *this_thread.queue;
}

}  // namespace gradus::kernels::fuse
