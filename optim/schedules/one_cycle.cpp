#include <gradus/core/internal/check.h>
#include <gradus/optim/schedules/internal/rate_rule.h>
#include <gradus/optim/schedules/one_cycle.h>

#include <cmath>
#include <numbers>

namespace gradus::optim {
namespace {

using detail::Schedule;
using detail::ScheduleNumber;

// A corner of the cycle.
struct Point {
  double step;
  double share_of_peak;
  double momentum;
};

Point present_point(Schedule& s) {
  const double rise = s["pct_start"] * s["total_steps"] - 1;
  const double first = 1 / s["div_factor"];
  std::vector<Point> corners{{0, first, s["max_momentum"]}, {rise, 1, s["base_momentum"]}};
  if (s["three_phase"] != 0) corners.push_back({2 * rise, first, s["max_momentum"]});
  corners.push_back({s["total_steps"] - 1, first / s["final_div_factor"], s["max_momentum"]});

  const auto step = static_cast<double>(s.epoch);
  const auto to = std::find_if(corners.begin() + 1, corners.end() - 1,
                               [&](const Point& corner) { return step <= corner.step; });
  const Point& from = to[-1];
  double way = step >= to->step ? 1 : (step - from.step) / (to->step - from.step);
  if (s["is_linear"] == 0) way = (1 - std::cos(std::numbers::pi * way)) / 2;
  return {step, std::lerp(from.share_of_peak, to->share_of_peak, way),
          std::lerp(from.momentum, to->momentum, way)};
}

void cycle(Schedule& s, std::optional<double> /*metric*/) {
  GRADUS_CHECK(static_cast<double>(s.epoch) <= s["total_steps"],
               "OneCycleLR: this is step {}, but total_steps is {}", s.epoch, s["total_steps"]);
  const std::vector<double> peaks = s.list("max_lr");
  GRADUS_CHECK(std::ssize(peaks) == s.optimizer.num_groups(),
               "OneCycleLR: it has {} peak rates, but the optimizer has {} groups", peaks.size(),
               s.optimizer.num_groups());
  const Point point = present_point(s);
  if (s.tuned_options.size() > 1) s.optimizer.set_option(s.tuned_options.back(), point.momentum);
  int64_t group = 0;
  for (const double peak : peaks) s.optimizer.set_lr(peak * point.share_of_peak, group++);
}

double total_steps(const OneCycleLROptions& options) {
  if (options.total_steps) return static_cast<double>(*options.total_steps);
  GRADUS_CHECK(options.epochs.value_or(0) > 0 && options.steps_per_epoch.value_or(0) > 0,
               "OneCycleLR: give total_steps, or positive epochs and steps_per_epoch");
  return static_cast<double>(*options.epochs) * static_cast<double>(*options.steps_per_epoch);
}

std::string momentum_option(const Schedule& s) {
  for (const char* name : {"beta1", "momentum"})
    if (s.groups().front().options.all().contains(name)) return name;
  detail::fail("OneCycleLR: {} has no momentum to cycle; pass .cycle_momentum = false",
               s.optimizer_kind().name);
}

Schedule one_cycle(const Optimizer& optimizer, const std::vector<double>& peaks,
                   const OneCycleLROptions& options) {
  constexpr double kAny = std::numeric_limits<double>::max();
  std::vector<ScheduleNumber> numbers{
      {"total_steps", total_steps(options), 1},
      {"pct_start", options.pct_start, 0, 1},
      detail::flag("is_linear", options.anneal_strategy == AnnealStrategy::Linear),
      {"base_momentum", options.base_momentum, 0, 1, ScheduleNumber::BelowMost},
      {"max_momentum", options.max_momentum, 0, 1, ScheduleNumber::BelowMost},
      {"div_factor", options.div_factor, 0, kAny, ScheduleNumber::AboveLeast},
      {"final_div_factor", options.final_div_factor, 0, kAny, ScheduleNumber::AboveLeast},
      detail::flag("three_phase", options.three_phase)};
  for (size_t i = 0; i < peaks.size(); ++i) numbers.push_back({fmt::format("max_lr.{}", i), peaks[i]});
  Schedule schedule("OneCycleLR", optimizer, std::move(numbers), cycle);
  schedule.has_total_steps = true;
  if (options.cycle_momentum) schedule.tuned_options.push_back(momentum_option(schedule));
  return started(std::move(schedule));
}

}  // namespace

OneCycleLR::OneCycleLR(const Optimizer& optimizer, double max_lr, const OneCycleLROptions& options)
    : OneCycleLR(optimizer, std::vector(static_cast<size_t>(optimizer.num_groups()), max_lr), options) {}

OneCycleLR::OneCycleLR(const Optimizer& optimizer, const std::vector<double>& max_lr,
                       const OneCycleLROptions& options)
    : LRScheduler(one_cycle(optimizer, max_lr, options)) {}

}  // namespace gradus::optim
