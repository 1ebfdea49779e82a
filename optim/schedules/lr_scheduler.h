#pragma once

#include <gradus/optim/optimizer.h>

namespace gradus::optim {

/// Any learning-rate schedule. Making one sets the first rate, and each `step` sets the next. It is a
/// value that can hold every kind, whose copies alias, and it keeps its optimizer alive.
class LRScheduler {
 public:
  // These serve for moves too, so that a schedule which was moved from is still whole.
  LRScheduler(const LRScheduler&) noexcept = default;
  LRScheduler& operator=(const LRScheduler&) noexcept = default;
  virtual ~LRScheduler() = default;

  /// Goes on by one step, which may be a batch or an epoch. Call it after the optimizer's step.
  void step();
  /// The same for a schedule that watches a figure, such as the validation loss. Any other throws, unless the
  /// number is that of the step which comes next.
  void step(double metric);
  /// Whether the schedule reads that figure, and so cannot step without it.
  bool needs_metric() const;

  /// The number of steps so far.
  int64_t last_epoch() const;
  /// The learning rate of each group.
  std::vector<double> get_last_lr() const;

  /// The position, the options, and the rates that the optimizer has now.
  TensorMap state_dict() const;
  /// Restores all of that. A failure lists every mismatch and changes nothing.
  void load_state_dict(const TensorMap& state);

 protected:
  explicit LRScheduler(detail::Schedule schedule);

 private:
  friend class detail::Schedule;

  std::shared_ptr<detail::Schedule> schedule_;
};

}  // namespace gradus::optim
