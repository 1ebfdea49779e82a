#include <gradus/core/cuda.h>
#include <gradus/core/internal/check.h>
#include <gradus/train/internal/timeline.h>

#include <algorithm>

namespace gradus::detail {
namespace {

constexpr size_t kMostEvents = 1'000'000;
constexpr size_t kMostStretches = 1024;  // far more than one op makes

train::ProfileEntry& entry_of(Timeline::Entries& entries, std::string_view name) {
  const auto found = entries.find(name);
  if (found != entries.end()) return found->second;
  return entries[std::string(name)] = {.name = std::string(name)};
}

}  // namespace

Timeline::Timeline() {
  GRADUS_CHECK(scope_sink == nullptr, "Profiler: this thread already has one");
  events_.reserve(kMostEvents);  // only address space, and then no event can fail or stall
  scope_sink = this;
  kernels::allocation_watcher = this;
}

Timeline::~Timeline() {
  scope_sink = nullptr;
  kernels::allocation_watcher = nullptr;
}

void Timeline::allocated(const Storage& storage) {
  if (in_closure_) return;
  if (stretches_.size() == kMostStretches) forget_stretches();
  const double time = now();
  if (stretches_.size() > before_last_op_) stretches_.back().unclaimed = time - stretches_.back().start;
  stretches_.push_back({&storage, time});
}

void Timeline::forget_stretches() {
  stretches_.clear();
  before_last_op_ = 0;
}

size_t Timeline::first_stretch_of(OpInputs inputs, const Storage& output) const {
  const auto is_input = [&](const Storage* storage) {
    return std::ranges::any_of(inputs, [&](const OpInput& input) {
      return input.tensor->defined() && &array_of(*input.tensor).storage() == storage;
    });
  };
  const auto after_last = [&](const auto& matches) {
    size_t after = stretches_.size();
    while (after > 0 && !matches(stretches_[after - 1].storage)) --after;
    return after;
  };
  if (is_input(&output)) return stretches_.size();  // a view
  const size_t after_inputs = after_last(is_input);
  const size_t after_output = after_last([&](const Storage* storage) { return storage == &output; });
  // An op that calls others takes what they have left. Any other began since the last one ended, and may
  // have made an input of its own, as max pooling makes its winners.
  if (after_output <= before_last_op_) return after_inputs > 0 ? after_inputs : stretches_.size();
  return std::max(before_last_op_, std::min(after_inputs, after_output - 1));
}

void Timeline::add(const Event& event, double own_seconds) {
  const bool is_backward = event.kind == Kind::Backward;
  ++(is_backward ? event.entry->backward_calls : event.entry->calls);
  (is_backward ? event.entry->backward_seconds : event.entry->seconds) += own_seconds;
  if (events_.size() < kMostEvents) events_.push_back(event);
}

void Timeline::add_until_now(train::ProfileEntry& entry, Kind kind, double start, const Shape& shape) {
  const double seconds = now() - start;
  add({&entry, kind, start, seconds, shape}, seconds);
  forget_stretches();
}

void Timeline::op_ran(const char* op, OpInputs inputs, const Tensor& output) {
  if (in_closure_) return;
  device_ = output.device();
  if (device_.is_cuda()) cuda::synchronize(device_);
  const double end = now();
  if (stretches_.size() > before_last_op_) stretches_.back().unclaimed = end - stretches_.back().start;
  const size_t first = first_stretch_of(inputs, array_of(output).storage());
  const double start = first < stretches_.size() ? stretches_[first].start : end;
  double own_seconds = 0;
  for (size_t i = first; i < stretches_.size(); ++i) own_seconds += std::exchange(stretches_[i].unclaimed, 0);
  before_last_op_ = stretches_.size();
  add({&entry_of(ops_, op), Kind::Forward, start, end - start, output.shape()}, own_seconds);
}

void Timeline::run_backward(const Node& node, std::span<const Route> /*routes*/,
                            FunctionRef<void()> closure) {
  if (in_closure_) return closure();
  train::ProfileEntry& entry = entry_of(ops_, node.name);
  const double start = now();
  in_closure_ = true;
  try {
    closure();
  } catch (...) {
    in_closure_ = false;
    throw;
  }
  in_closure_ = false;
  if (node.device.is_cuda()) cuda::synchronize(node.device);
  add_until_now(entry, Kind::Backward, start, node.shape);
}

void Timeline::scope_began(std::string_view name) {
  forget_stretches();
  open_scopes_.emplace_back(&entry_of(scopes_, name), now());
}

void Timeline::scope_ended() noexcept {
  if (open_scopes_.empty()) return;  // it began under an earlier profiler at this address
  try {
    if (device_.is_cuda()) cuda::synchronize(device_);
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());  // a destructor cannot pass it on
  }
  const auto [entry, start] = open_scopes_.back();
  open_scopes_.pop_back();
  add_until_now(*entry, Kind::Scope, start, {});
}

}  // namespace gradus::detail
