#pragma once

#include <gradus/autograd/observer.h>
#include <gradus/train/profiler.h>

#include <chrono>
#include <map>
#include <optional>
#include <unordered_map>

namespace gradus::detail {

/// Gathers what a Profiler shows. All that an op or a backward closure calls counts as its own, so no time
/// is in two rows.
class Timeline final : public Observer {
 public:
  using Entries = std::map<std::string, train::ProfileEntry, std::less<>>;

  enum class Kind : uint8_t { Forward, Backward, Scope };

  struct Event {
    train::ProfileEntry* entry;
    Kind kind;
    double start;
    double seconds = 0;
    std::optional<Shape> shape{};  ///< of what an op recorded under its name
  };

  Timeline();

  double now() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }
  const Entries& ops() const { return ops_; }
  const Entries& scopes() const { return scopes_; }
  const std::vector<Event>& events() const { return events_; }

 private:
  /// The op that made a node.
  struct Maker {
    uint64_t sequence;  ///< tells the node from a later one at its address
    train::ProfileEntry* entry;
    bool is_last = true;  ///< of the op's nodes, which together are one call
  };

  void scope_began(ScopeKind kind, std::string_view name) noexcept override;
  void scope_ended() noexcept override;
  void op_ran(const char* op, OpInputs inputs, const Tensor& output) override;
  void run_backward(const Node& node, std::span<const Route> routes, FunctionRef<void()> closure) override;
  bool takes_times() const override { return true; }

  void note_maker(const Node& node);
  void add_op_without_scope(const char* op, OpInputs inputs, const Tensor& output);
  void finish(Event event, bool is_call = true);

  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  Entries ops_;
  Entries scopes_;
  std::vector<Event> events_;
  std::vector<ScopeKind> open_kinds_;
  std::vector<Event> open_stretches_;
  std::optional<Event> op_;  // the outermost op or closure that is running
  size_t depth_ = 0;         // of ops and closures
  std::unordered_map<const Node*, Maker> makers_;
  Maker* last_maker_ = nullptr;                                // within `op_`
  double idle_since_ = 0;                                      // the last start or end of anything
  std::pair<const OpInput*, const Tensor*> next_output_ = {};  // if the last `record` has another
  std::optional<Device> gpu_;                                  // the last that was used
};

}  // namespace gradus::detail
