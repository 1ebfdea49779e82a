// What it takes to define a learning-rate schedule.
#pragma once

#include <gradus/core/function_ref.h>
#include <gradus/optim/internal/kind.h>
#include <gradus/optim/schedules/lr_scheduler.h>

#include <limits>

namespace gradus::detail {

/// One of a schedule's options or counters, and the range that it must lie in.
struct ScheduleNumber {
  enum Bounds : uint8_t { Closed, AboveLeast, BelowMost };

  /// What is wrong with `candidate` as this number, or nothing.
  std::string objection_to(double candidate) const;

  std::string name;
  double value;
  double least = 0;
  double most = std::numeric_limits<double>::max();
  Bounds bounds = Closed;
};

/// A count of steps.
inline ScheduleNumber steps(std::string name, int64_t value, int64_t least = 1) {
  return {std::move(name), static_cast<double>(value), static_cast<double>(least)};
}

/// A choice between two.
inline ScheduleNumber flag(std::string name, bool value) {
  return {std::move(name), value ? 1.0 : 0.0, 0, 1};
}

/// What the copies of one LRScheduler share. All that it saves is in `numbers`, `epoch` and `parts`.
class Schedule {
 public:
  /// Sets the optimizer's options for `epoch`. There is no metric at epoch 0.
  using Rule = std::function<void(Schedule&, std::optional<double> metric)>;

  /// Throws if a number is out of its range. It does not yet run the rule.
  Schedule(const char* kind, const optim::Optimizer& target, std::vector<ScheduleNumber> settings,
           Rule apply);

  /// The steps [begin, end) of a schedule in which one of its parts is stepped.
  struct Turn {
    double begin;
    double end;
  };

  /// What `scheduler` and its copies share.
  static Schedule& of(const optim::LRScheduler& scheduler) { return *scheduler.schedule_; }

  /// Makes `schedulers`, which must be on the same optimizer, its parts.
  void adopt(const std::vector<optim::LRScheduler>& schedulers);
  /// Moves to `next` and runs the rule. If that throws, the schedule stays where it was.
  void go_to(int64_t next, std::optional<double> metric = std::nullopt);
  /// Shows a metric to those parts that need one and have their turn, without moving on.
  void watch(double metric);
  Turn turn_of(size_t part) const;

  /// The number of that name.
  double& operator[](const std::string& key);
  /// The numbers named `key`.0, `key`.1 and so on.
  std::vector<double> list(const std::string& key) const;

  /// The optimizer's groups, each with its `initial_lr`.
  std::vector<ParameterGroup>& groups() const;
  const OptimizerKind& optimizer_kind() const { return optimizer.state_->kind; }
  double option(const ParameterGroup& group, std::string_view key) const {
    return group.options.at(optimizer_kind().name, key);
  }
  /// Sets each group's rate to `next(its rate, its initial rate)`.
  void set_rates(FunctionRef<double(double lr, double initial_lr)> next);
  /// Multiplies each group's rate by `factor`.
  void scale_rates(double factor);

  const char* name;
  optim::Optimizer optimizer;
  std::vector<ScheduleNumber> numbers;
  Rule rule;
  int64_t epoch = 0;
  std::vector<std::shared_ptr<Schedule>> parts;
  std::vector<std::string> tuned_options{"lr"};  ///< those of the optimizer that the rule sets
  bool needs_metric = false;
  bool has_total_steps = false;  ///< whether it ends at the number of that name
};

/// `schedule`, with the first rates set.
inline Schedule started(Schedule schedule) {
  schedule.go_to(0);
  return schedule;
}

}  // namespace gradus::detail
