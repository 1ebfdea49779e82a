// Whether a thread queues the CPU's commands. Read this folder in the order scope, queueing_backend, queue,
// schedule, chain.
#pragma once

#include <gradus/kernels/backend.h>

#include <string_view>

namespace gradus::kernels::fuse {

class Queue;

/// Hears of each stretch of work that a queue does. Stretches nest.
struct Reporter {
  bool (*is_listening)();
  void (*begin)(std::string_view name);
  void (*end)();
};

struct ThreadState {
  bool is_queueing = false;
  uint32_t scopes = 0;     ///< how many it has opened
  Queue* queue = nullptr;  ///< from the scope's first command to its end
  const Reporter* reporter = nullptr;
};

extern constinit thread_local ThreadState this_thread;
/// How many queues hold commands.
extern constinit std::atomic<int> busy_queues;

/// Returns false, and does nothing, within another scope.
bool open_scope(const Reporter& reporter);
/// Runs the queue. A failure is thrown only with `may_throw`.
void close_scope(bool may_throw);

/// The queue of this thread, which has a scope open.
Queue& own_queue();

/// Whether the CPU's commands must go through `queueing_backend`, as they may wait or meet some that do.
inline bool is_in_use() { return this_thread.is_queueing || busy_queues.load(std::memory_order_acquire) > 0; }

/// It is a constant and is never destroyed, so globals may compute while they are made and destroyed.
extern constinit Backend* const queueing_backend;

/// While a kernel runs, the commands that it gives itself do not wait.
class Unqueued {
 public:
  Unqueued() = default;
  Unqueued(const Unqueued&) = delete;
  Unqueued& operator=(const Unqueued&) = delete;
  ~Unqueued() { this_thread.is_queueing = was_queueing_; }

 private:
  bool was_queueing_ = std::exchange(this_thread.is_queueing, false);
};

/// A stretch for the Reporter of this thread, if that listens. Only then is `name()` called.
class Report {
 public:
  explicit Report(const auto& name)
      : is_heard_(this_thread.reporter != nullptr && this_thread.reporter->is_listening()) {
    if (is_heard_) this_thread.reporter->begin(name());
  }
  Report(const Report&) = delete;
  Report& operator=(const Report&) = delete;
  ~Report() {
    if (is_heard_) this_thread.reporter->end();
  }

 private:
  bool is_heard_;
};

}  // namespace gradus::kernels::fuse
