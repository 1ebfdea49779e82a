#include <gradus/core/internal/check.h>
#include <gradus/optim/schedules/internal/rate_rule.h>

namespace gradus::detail {

std::string ScheduleNumber::objection_to(double candidate) const {
  const bool is_above = bounds == AboveLeast ? candidate > least : candidate >= least;
  const bool is_below = bounds == BelowMost ? candidate < most : candidate <= most;
  if (is_above && is_below) return {};
  const std::string upper = most == std::numeric_limits<double>::max()
                                ? "finite"
                                : fmt::format("{} {}", bounds == BelowMost ? "below" : "at most", most);
  return fmt::format("{} is {}, but must be {} {} and {}", name, candidate,
                     bounds == AboveLeast ? "above" : "at least", least, upper);
}

Schedule::Schedule(const char* kind, const optim::Optimizer& target, std::vector<ScheduleNumber> settings,
                   Rule apply)
    : name(kind), optimizer(target), numbers(std::move(settings)), rule(std::move(apply)) {
  for (const ScheduleNumber& number : numbers) {
    const std::string objection = number.objection_to(number.value);
    GRADUS_CHECK(objection.empty(), "{}: {}", name, objection);
  }
}

void Schedule::adopt(const std::vector<optim::LRScheduler>& schedulers) {
  GRADUS_CHECK(!schedulers.empty(), "{}: there are no schedules", name);
  for (const optim::LRScheduler& scheduler : schedulers) {
    const Schedule& part = *scheduler.schedule_;
    GRADUS_CHECK(part.optimizer.is_same(optimizer), "{}: schedule {} ({}) is on another optimizer", name,
                 parts.size(), part.name);
    needs_metric |= part.needs_metric;
    if (part.tuned_options.size() > tuned_options.size()) tuned_options = part.tuned_options;
    parts.push_back(scheduler.schedule_);
  }
}

void Schedule::go_to(int64_t next, std::optional<double> metric) {
  groups();  // notes the initial rates before the rule changes them
  const int64_t previous = std::exchange(epoch, next);
  try {
    rule(*this, metric);
  } catch (...) {
    epoch = previous;
    throw;
  }
}

void Schedule::watch(double metric) {
  if (needs_metric && parts.empty()) rule(*this, metric);
  const auto now = static_cast<double>(epoch);
  for (size_t i = 0; i < parts.size(); ++i)
    if (const Turn turn = turn_of(i); turn.begin < now && now < turn.end) parts[i]->watch(metric);
}

Schedule::Turn Schedule::turn_of(size_t part) const {
  constexpr double kNever = std::numeric_limits<double>::infinity();
  const std::vector<double> milestones = list("milestones");
  if (milestones.empty()) return {0, kNever};
  return {part > 0 ? milestones[part - 1] : 0, part < milestones.size() ? milestones[part] : kNever};
}

double& Schedule::operator[](const std::string& key) {
  for (ScheduleNumber& number : numbers)
    if (number.name == key) return number.value;
  fail("{}: there is no '{}'", name, key);
}

std::vector<double> Schedule::list(const std::string& key) const {
  std::vector<double> values;
  for (const ScheduleNumber& number : numbers)
    if (number.name.starts_with(key + '.')) values.push_back(number.value);
  return values;
}

std::vector<ParameterGroup>& Schedule::groups() const {
  std::vector<ParameterGroup>& all = optimizer.state_->groups;
  for (ParameterGroup& group : all)
    if (!group.initial_lr) group.initial_lr = option(group, "lr");
  return all;
}

void Schedule::set_rates(FunctionRef<double(double, double)> next) {
  int64_t index = 0;
  for (const ParameterGroup& group : groups())
    optimizer.set_lr(next(option(group, "lr"), *group.initial_lr), index++);
}

void Schedule::scale_rates(double factor) {
  set_rates([&](double lr, double /*initial_lr*/) { return lr * factor; });
}

}  // namespace gradus::detail
