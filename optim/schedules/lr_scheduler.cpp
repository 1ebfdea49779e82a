#include <gradus/core/internal/check.h>
#include <gradus/io/internal/state_reader.h>
#include <gradus/ops/creation.h>
#include <gradus/optim/schedules/internal/rate_rule.h>

namespace gradus::optim {
namespace {

using detail::group_key;
using detail::Schedule;
using detail::ScheduleNumber;
using detail::stored_number;

// A schedule and all of its parts, each with the start of its keys.
void collect(const std::string& prefix, Schedule& schedule, std::map<std::string, Schedule*>& all) {
  all[prefix] = &schedule;
  for (size_t i = 0; i < schedule.parts.size(); ++i)
    collect(fmt::format("{}schedulers.{}.", prefix, i), *schedule.parts[i], all);
}

std::map<std::string, Schedule*> with_parts(Schedule& schedule) {
  std::map<std::string, Schedule*> all;
  collect("", schedule, all);
  return all;
}

Schedule read_schedule(detail::StateReader& reader, const std::string& prefix, Schedule schedule) {
  schedule.epoch = reader.integer(prefix + "last_epoch").value_or(0);
  for (ScheduleNumber& number : schedule.numbers) {
    number.value = reader.number(prefix + number.name).value_or(number.value);
    if (const std::string objection = number.objection_to(number.value); !objection.empty())
      reader.note(prefix + objection);
  }
  return schedule;
}

// The rates come with the schedule, so it may be made and loaded before or after its optimizer is loaded.
std::vector<detail::ParameterGroup> read_groups(detail::StateReader& reader, const Schedule& schedule) {
  std::vector<detail::ParameterGroup> groups = schedule.groups();
  for (size_t i = 0; i < groups.size(); ++i) {
    detail::NamedOptions stored;
    for (const std::string& name : schedule.tuned_options)
      stored[name] = reader.number(group_key(i, name)).value_or(schedule.option(groups[i], name));
    // No option has this name, so it is only checked.
    groups[i].initial_lr = stored["initial_lr"] = reader.number(group_key(i, "initial_lr")).value_or(0);
    if (const std::string objection = schedule.optimizer_kind().change(groups[i].options, stored);
        !objection.empty())
      reader.note(fmt::format("in group {}, {}", i, objection));
  }
  return groups;
}

}  // namespace

LRScheduler::LRScheduler(Schedule schedule) : schedule_(std::make_shared<Schedule>(std::move(schedule))) {}

void LRScheduler::step() {
  GRADUS_CHECK(!needs_metric(), "{}: step needs the figure to watch, as in step(validation_loss)",
               schedule_->name);
  schedule_->go_to(last_epoch() + 1);
}

void LRScheduler::step(double metric) {
  // PyTorch would take the number for the step to go to.
  GRADUS_CHECK(
      needs_metric() || metric == static_cast<double>(last_epoch() + 1),
      "{}: step was given {}, but this schedule watches no metric and can only go on to step {}; call "
      "step() without a number",
      schedule_->name, metric, last_epoch() + 1);
  schedule_->go_to(last_epoch() + 1, metric);
}

bool LRScheduler::needs_metric() const { return schedule_->needs_metric; }

int64_t LRScheduler::last_epoch() const { return schedule_->epoch; }

std::vector<double> LRScheduler::get_last_lr() const {
  std::vector<double> rates;
  for (const detail::ParameterGroup& group : schedule_->groups())
    rates.push_back(schedule_->option(group, "lr"));
  return rates;
}

TensorMap LRScheduler::state_dict() const {
  TensorMap state;
  for (const auto& [prefix, schedule] : with_parts(*schedule_)) {
    state[prefix + "last_epoch"] = full({}, schedule->epoch);
    for (const ScheduleNumber& number : schedule->numbers)
      state[prefix + number.name] = stored_number(number.value);
  }
  const std::vector<detail::ParameterGroup>& groups = schedule_->groups();
  for (size_t i = 0; i < groups.size(); ++i) {
    state[group_key(i, "initial_lr")] = stored_number(*groups[i].initial_lr);
    for (const std::string& name : schedule_->tuned_options)
      state[group_key(i, name)] = stored_number(schedule_->option(groups[i], name));
  }
  return state;
}

void LRScheduler::load_state_dict(const TensorMap& state) {
  detail::StateReader reader(state);
  std::vector<std::pair<Schedule*, Schedule>> loaded;
  for (const auto& [prefix, schedule] : with_parts(*schedule_))
    loaded.emplace_back(schedule, read_schedule(reader, prefix, *schedule));
  std::vector<detail::ParameterGroup> groups = read_groups(reader, *schedule_);
  reader.refuse_unread_keys();
  reader.finish(schedule_->name);
  for (auto& [schedule, values] : loaded) *schedule = std::move(values);
  schedule_->groups() = std::move(groups);
}

}  // namespace gradus::optim
