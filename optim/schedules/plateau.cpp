#include <gradus/optim/schedules/internal/rate_rule.h>
#include <gradus/optim/schedules/plateau.h>

#include <cmath>

namespace gradus::optim {
namespace {

using detail::flag;
using detail::Schedule;
using detail::steps;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// NaN is never an improvement. The margin takes the size of the best, which may be negative.
bool improves(Schedule& s, double metric) {
  const double best = s["best"];
  const bool is_relative = s["is_relative"] != 0 && std::isfinite(best);
  const double margin = s["threshold"] * (is_relative ? std::abs(best) : 1);
  return s["is_max"] != 0 ? metric > best + margin : metric < best - margin;
}

void watch(Schedule& s, std::optional<double> metric) {
  if (!metric) return;
  double& bad_steps = s["num_bad_epochs"];
  double& cooldown_left = s["cooldown_counter"];
  ++bad_steps;
  if (improves(s, *metric)) {
    s["best"] = *metric;
    bad_steps = 0;
  }
  if (cooldown_left >= 1) {
    --cooldown_left;
    bad_steps = 0;
  }
  if (bad_steps <= s["patience"]) return;
  s.set_rates([&](double lr, double /*initial_lr*/) {
    const double lower = std::max(lr * s["factor"], s["min_lr"]);
    return lr - lower > s["eps"] ? lower : lr;
  });
  cooldown_left = s["cooldown"];
  bad_steps = 0;
}

Schedule on_plateau(const Optimizer& optimizer, const ReduceLROnPlateauOptions& options) {
  const bool is_max = options.mode == PlateauMode::Max;
  Schedule schedule("ReduceLROnPlateau", optimizer,
                    {flag("is_max", is_max),
                     {"factor", options.factor, 0, 1, detail::ScheduleNumber::BelowMost},
                     steps("patience", options.patience, 0),
                     {"threshold", options.threshold},
                     flag("is_relative", options.threshold_mode == ThresholdMode::Rel),
                     steps("cooldown", options.cooldown, 0),
                     {"min_lr", options.min_lr},
                     {"eps", options.eps},
                     {"best", is_max ? -kInfinity : kInfinity, -kInfinity, kInfinity},
                     steps("num_bad_epochs", 0, 0),
                     steps("cooldown_counter", 0, 0)},
                    watch);
  schedule.needs_metric = true;
  return started(std::move(schedule));
}

}  // namespace

ReduceLROnPlateau::ReduceLROnPlateau(const Optimizer& optimizer, const ReduceLROnPlateauOptions& options)
    : LRScheduler(on_plateau(optimizer, options)) {}

}  // namespace gradus::optim
