#pragma once

#include <gradus/autograd/observer.h>
#include <gradus/kernels/allocation_watcher.h>
#include <gradus/train/profiler.h>

#include <chrono>

namespace gradus::detail {

/// Gathers what a Profiler shows. An op tells nobody when it starts, so its time runs from the first array
/// that it allocates to its result. What ops its backward closure calls counts as its own.
class Timeline final : Observer, ScopeSink, kernels::AllocationWatcher {
 public:
  using Entries = std::map<std::string, train::ProfileEntry, std::less<>>;

  enum class Kind : uint8_t { Forward, Backward, Scope };

  struct Event {
    train::ProfileEntry* entry;
    Kind kind;
    double start;
    double seconds = 0;
    Shape shape{};  ///< of an op's output
  };

  Timeline();
  ~Timeline() override;

  double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  const Entries& ops() const { return ops_; }
  const Entries& scopes() const { return scopes_; }
  const std::vector<Event>& events() const { return events_; }

 private:
  void allocated(const Storage& storage) override;
  void op_ran(const char* op, OpInputs inputs, const Tensor& output) override;
  void run_backward(const Node& node, std::span<const Route> routes, FunctionRef<void()> closure) override;
  void scope_began(std::string_view name) override;
  void scope_ended() noexcept override;

  /// The time from one allocation to the next, or to the end of an op.
  struct Stretch {
    const Storage* storage;
    double start;
    double unclaimed = 0;  ///< its seconds, until an op takes them
  };

  void forget_stretches();
  size_t first_stretch_of(OpInputs inputs, const Storage& output) const;
  void add(const Event& event, double own_seconds);
  void add_until_now(train::ProfileEntry& entry, Kind kind, double start, const Shape& shape);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Entries ops_;
  Entries scopes_;
  std::vector<Event> events_;
  std::vector<Stretch> stretches_;
  size_t before_last_op_ = 0;  // how many of those began before the last op ended
  std::vector<std::pair<train::ProfileEntry*, double>> open_scopes_;
  bool in_closure_ = false;
  Device device_;  // of the last op
};

}  // namespace gradus::detail
