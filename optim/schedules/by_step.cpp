#include <gradus/core/internal/check.h>
#include <gradus/optim/schedules/by_step.h>
#include <gradus/optim/schedules/internal/rate_rule.h>

#include <cmath>
#include <numbers>

namespace gradus::optim {
namespace {

using detail::Schedule;
using detail::ScheduleNumber;
using detail::steps;
using Metric = std::optional<double>;

double time_of(const Schedule& schedule) { return static_cast<double>(schedule.epoch); }

// A schedule that multiplies the rates at step t by `change(schedule, t)`.
Schedule by_changes(const char* name, const Optimizer& optimizer, std::vector<ScheduleNumber> numbers,
                    std::function<double(Schedule&, double)> change) {
  return started(Schedule(name, optimizer, std::move(numbers),
                          [change = std::move(change)](Schedule& s, Metric /*metric*/) {
                            s.scale_rates(change(s, time_of(s)));
                          }));
}

// One that keeps a factor on them at `factor(schedule, t)`, until "total_iters".
Schedule by_factor(const char* name, const Optimizer& optimizer, std::vector<ScheduleNumber> numbers,
                   double (*factor)(Schedule&, double)) {
  return by_changes(name, optimizer, std::move(numbers), [factor](Schedule& s, double t) {
    if (t == 0) return factor(s, 0);
    return t > s["total_iters"] ? 1 : factor(s, t) / factor(s, t - 1);
  });
}

ScheduleNumber first_factor(const char* name, double value) {
  return {name, value, 0, 1, ScheduleNumber::AboveLeast};
}

std::vector<ScheduleNumber> with_milestones(std::vector<ScheduleNumber> numbers,
                                            const std::vector<int64_t>& milestones) {
  for (size_t i = 0; i < milestones.size(); ++i)
    numbers.push_back(steps(fmt::format("milestones.{}", i), milestones[i], 0));
  return numbers;
}

// Falls from 1 at t = 0 to 0 at t = `length`.
double cosine(double t, double length) { return (1 + std::cos(std::numbers::pi * t / length)) / 2; }

void anneal(Schedule& s, Metric /*metric*/) {
  if (s.epoch == 0) return;
  const double t = time_of(s);
  const double length = s["T_max"];
  const double floor = s["eta_min"];
  const bool leaves_floor = std::fmod(t - 1, 2 * length) == length;  // where a ratio would divide by 0
  s.set_rates([&](double lr, double initial_lr) {
    if (leaves_floor) return lr + (initial_lr - floor) * cosine(t, length);
    return floor + (lr - floor) * cosine(t, length) / cosine(t - 1, length);
  });
}

void anneal_and_restart(Schedule& s, Metric /*metric*/) {
  double length = s["T_0"];
  double t = s["T_mult"] == 1 ? std::fmod(time_of(s), length) : time_of(s);
  for (; t >= length; length *= s["T_mult"]) t -= length;
  s.set_rates([&](double /*lr*/, double initial_lr) {
    return std::lerp(s["eta_min"], initial_lr, cosine(t, length));
  });
}

Schedule from_function(const Optimizer& optimizer, std::function<double(int64_t)> factor) {
  GRADUS_CHECK(factor, "LambdaLR: the function is empty");
  return started(
      Schedule("LambdaLR", optimizer, {}, [factor = std::move(factor)](Schedule& s, Metric /*metric*/) {
        const double value = factor(s.epoch);
        GRADUS_CHECK(value >= 0 && std::isfinite(value),
                     "LambdaLR: the function gives {} at step {}, but must be finite and at least 0", value,
                     s.epoch);
        s.set_rates([&](double /*lr*/, double initial_lr) { return initial_lr * value; });
      }));
}

void run_due_part(Schedule& s, Metric metric) {
  size_t part = 0;
  while (s.turn_of(part).end <= time_of(s)) ++part;
  const auto epoch = static_cast<int64_t>(time_of(s) - s.turn_of(part).begin);
  if (epoch == 0) s.set_rates([](double /*lr*/, double initial_lr) { return initial_lr; });
  s.parts[part]->go_to(epoch, epoch == 0 ? std::nullopt : metric);
}

Schedule in_sequence(const Optimizer& optimizer, const std::vector<LRScheduler>& schedulers,
                     const std::vector<int64_t>& milestones) {
  Schedule schedule("SequentialLR", optimizer, with_milestones({}, milestones), run_due_part);
  schedule.adopt(schedulers);
  GRADUS_CHECK(milestones.size() + 1 == schedulers.size(),
               "SequentialLR: {} schedules need {} milestones between them, not {}", schedulers.size(),
               schedulers.size() - 1, milestones.size());
  const auto descent = std::is_sorted_until(milestones.begin(), milestones.end());
  GRADUS_CHECK(descent == milestones.end(), "SequentialLR: the milestones must rise, but {} follows {}",
               descent[0], descent[-1]);
  return started(std::move(schedule));
}

// It is not started, since its parts have been.
Schedule together(const Optimizer& optimizer, const std::vector<LRScheduler>& schedulers) {
  Schedule schedule("ChainedScheduler", optimizer, {}, [](Schedule& s, Metric metric) {
    for (const auto& part : s.parts) part->go_to(s.epoch, metric);
  });
  schedule.adopt(schedulers);
  return schedule;
}

double step_change(Schedule& s, double t) {
  return t > 0 && std::fmod(t, s["step_size"]) == 0 ? s["gamma"] : 1;
}

double milestone_change(Schedule& s, double t) {
  const std::vector<double> milestones = s.list("milestones");
  return std::pow(s["gamma"], std::count(milestones.begin(), milestones.end(), t));
}

double exponential_change(Schedule& s, double t) { return t > 0 ? s["gamma"] : 1; }

double constant_factor(Schedule& s, double t) { return t < s["total_iters"] ? s["factor"] : 1; }

double linear_factor(Schedule& s, double t) {
  return std::lerp(s["start_factor"], s["end_factor"], t < s["total_iters"] ? t / s["total_iters"] : 1);
}

double polynomial_factor(Schedule& s, double t) { return std::pow(1 - t / s["total_iters"], s["power"]); }

}  // namespace

StepLR::StepLR(const Optimizer& optimizer, int64_t step_size, const StepLROptions& options)
    : LRScheduler(by_changes("StepLR", optimizer, {steps("step_size", step_size), {"gamma", options.gamma}},
                             step_change)) {}

MultiStepLR::MultiStepLR(const Optimizer& optimizer, const std::vector<int64_t>& milestones,
                         const StepLROptions& options)
    : LRScheduler(by_changes("MultiStepLR", optimizer,
                             with_milestones({{"gamma", options.gamma}}, milestones), milestone_change)) {}

ExponentialLR::ExponentialLR(const Optimizer& optimizer, double gamma)
    : LRScheduler(by_changes("ExponentialLR", optimizer, {{"gamma", gamma}}, exponential_change)) {}

ConstantLR::ConstantLR(const Optimizer& optimizer, const ConstantLROptions& options)
    : LRScheduler(
          by_factor("ConstantLR", optimizer,
                    {first_factor("factor", options.factor), steps("total_iters", options.total_iters, 0)},
                    constant_factor)) {}

LinearLR::LinearLR(const Optimizer& optimizer, const LinearLROptions& options)
    : LRScheduler(by_factor("LinearLR", optimizer,
                            {first_factor("start_factor", options.start_factor),
                             {"end_factor", options.end_factor, 0, 1},
                             steps("total_iters", options.total_iters, 0)},
                            linear_factor)) {}

PolynomialLR::PolynomialLR(const Optimizer& optimizer, const PolynomialLROptions& options)
    : LRScheduler(by_factor("PolynomialLR", optimizer,
                            {steps("total_iters", options.total_iters), {"power", options.power}},
                            polynomial_factor)) {}

CosineAnnealingLR::CosineAnnealingLR(const Optimizer& optimizer, int64_t T_max,
                                     const CosineAnnealingLROptions& options)
    : LRScheduler(started(Schedule("CosineAnnealingLR", optimizer,
                                   {steps("T_max", T_max), {"eta_min", options.eta_min}}, anneal))) {}

CosineAnnealingWarmRestarts::CosineAnnealingWarmRestarts(const Optimizer& optimizer, int64_t T_0,
                                                         const CosineAnnealingWarmRestartsOptions& options)
    : LRScheduler(
          started(Schedule("CosineAnnealingWarmRestarts", optimizer,
                           {steps("T_0", T_0), steps("T_mult", options.T_mult), {"eta_min", options.eta_min}},
                           anneal_and_restart))) {}

LambdaLR::LambdaLR(const Optimizer& optimizer, std::function<double(int64_t)> factor)
    : LRScheduler(from_function(optimizer, std::move(factor))) {}

SequentialLR::SequentialLR(const Optimizer& optimizer, const std::vector<LRScheduler>& schedulers,
                           const std::vector<int64_t>& milestones)
    : LRScheduler(in_sequence(optimizer, schedulers, milestones)) {}

ChainedScheduler::ChainedScheduler(const std::vector<LRScheduler>& schedulers, const Optimizer& optimizer)
    : LRScheduler(together(optimizer, schedulers)) {}

}  // namespace gradus::optim
