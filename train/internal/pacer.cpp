#include <gradus/core/internal/check.h>
#include <gradus/ops/ops.h>
#include <gradus/optim/schedules/internal/rate_rule.h>
#include <gradus/train/internal/pacer.h>

#include <algorithm>
#include <cmath>

namespace gradus::detail {
namespace {

// A schedule with a length of its own, in the steps of the outermost one.
struct Cycle {
  const char* name;
  double end;
  double last_step;  // that it is asked to take, if the run goes on for ever
};

void find_cycles(Schedule& schedule, double start, double last_step, std::vector<Cycle>& cycles) {
  if (schedule.has_total_steps)
    cycles.push_back({schedule.name, std::min(start + schedule["total_steps"], last_step + 1), last_step});
  for (size_t i = 0; i < schedule.parts.size(); ++i) {
    const Schedule::Turn turn = schedule.turn_of(i);
    find_cycles(*schedule.parts[i], start + turn.begin, std::min(last_step, start + turn.end - 1), cycles);
  }
}

std::vector<Cycle> cycles_of(const optim::LRScheduler& schedule) {
  std::vector<Cycle> cycles;
  find_cycles(Schedule::of(schedule), 0, INFINITY, cycles);
  return cycles;
}

bool fits(const Cycle& cycle, double steps) {
  return std::min(steps, cycle.last_step) <= cycle.end && cycle.end <= steps;
}

bool counts_batches(const train::FitOptions& options) {
  const Schedule& schedule = Schedule::of(*options.schedule);
  if (schedule.needs_metric && schedule.parts.empty()) return false;
  return options.schedule_every == train::Every::Step ||
         std::ranges::any_of(cycles_of(*options.schedule), [&](const Cycle& cycle) {
           return !fits(cycle, static_cast<double>(options.epochs));
         });
}

}  // namespace

Pacer::Pacer(const train::FitOptions& options, int64_t batches)
    : options_(options),
      schedule_(*options.schedule),
      given_(schedule_.state_dict()),
      batches_(batches),
      counts_batches_(counts_batches(options)) {}

// Whether a checkpoint has put the schedule of another plan in the place of a new one, as when the batch
// size or the number of epochs has changed. What a metric has done to a schedule cannot be done again.
bool Pacer::is_outdated(int64_t position) const {
  if (schedule_.needs_metric() || given_.at("last_epoch").item<int64_t>() != 0) return false;
  if (!cycles_of(schedule_).empty() && schedule_.last_epoch() != position) return true;
  const TensorMap loaded = schedule_.state_dict();
  return std::ranges::any_of(given_, [&](const auto& entry) {
    const bool is_option = !entry.first.ends_with("last_epoch") && !entry.first.starts_with("param_groups.");
    return is_option && !equal(entry.second, loaded.at(entry.first));
  });
}

void Pacer::start_at(int64_t epochs, int64_t batches_left) {
  if (epochs >= options_.epochs) return;
  const int64_t position = counts_batches_ ? (epochs + 1) * batches_ - batches_left : epochs;
  const bool starts_anew = is_outdated(position);
  if (starts_anew) schedule_.load_state_dict(given_);

  const auto per_epoch = static_cast<double>(counts_batches_ ? batches_ : 1);
  const double lead = starts_anew ? 0 : static_cast<double>(schedule_.last_epoch() - position);
  const double steps = lead + static_cast<double>(options_.epochs) * per_epoch;
  for (const Cycle& cycle : cycles_of(schedule_)) {
    const bool goes_on_later =
        !options_.checkpoint.empty() && cycle.end > steps && std::fmod(cycle.end - steps, per_epoch) == 0;
    GRADUS_CHECK(fits(cycle, steps) || goes_on_later,
                 "fit: {} ends at step {}, but the run at step {}; make it with {{.epochs = {}, "
                 ".steps_per_epoch = {}}}",
                 cycle.name, cycle.end, steps, options_.epochs, batches_);
  }
  while (starts_anew && schedule_.last_epoch() < position) schedule_.step();
}

void Pacer::after_batch() {
  if (counts_batches_) Schedule::of(schedule_).go_to(schedule_.last_epoch() + 1);
}

void Pacer::after_epoch(double score) {
  Schedule& schedule = Schedule::of(schedule_);
  if (counts_batches_) return schedule.watch(score);
  schedule.go_to(schedule.epoch + 1, score);
}

}  // namespace gradus::detail
