#include <gradus/core/cuda.h>
#include <gradus/core/internal/check.h>
#include <gradus/train/internal/timeline.h>

#include <algorithm>
#include <utility>

namespace gradus::detail {
namespace {

constexpr size_t kMostEvents = 1'000'000;

train::ProfileEntry& entry_of(Timeline::Entries& entries, std::string_view name) {
  const auto found = entries.find(name);
  if (found != entries.end()) return found->second;
  return entries[std::string(name)] = {.name = std::string(name)};
}

}  // namespace

Timeline::Timeline() {
  for (const Observer* each = outer(); each != nullptr; each = each->outer())
    GRADUS_CHECK(dynamic_cast<const Timeline*>(each) == nullptr, "Profiler: this thread already has one");
  events_.reserve(kMostEvents);  // only address space, and then no event can fail or stall
}

void Timeline::finish(Event event, bool is_call) {
  if (gpu_) cuda::synchronize(*gpu_);
  idle_since_ = now();
  next_output_ = {};
  event.seconds = idle_since_ - event.start;
  const bool is_backward = event.kind == Kind::Backward;
  if (is_call) ++(is_backward ? event.entry->backward_calls : event.entry->calls);
  (is_backward ? event.entry->backward_seconds : event.entry->seconds) += event.seconds;
  if (events_.size() < kMostEvents) events_.push_back(event);
}

void Timeline::scope_began(ScopeKind kind, std::string_view name) noexcept {
  open_kinds_.push_back(kind);
  if (kind == ScopeKind::Stretch) {
    open_stretches_.push_back({&entry_of(scopes_, name), Kind::Scope, now()});
    idle_since_ = open_stretches_.back().start;
  } else if (depth_++ == 0) {
    op_ = Event{&entry_of(ops_, name), Kind::Forward, now()};
    last_maker_ = nullptr;
  }
}

void Timeline::scope_ended() noexcept {
  const ScopeKind kind = open_kinds_.back();
  open_kinds_.pop_back();
  if (kind == ScopeKind::Op && --depth_ > 0) return;
  const Event event = kind == ScopeKind::Op ? *std::exchange(op_, std::nullopt) : open_stretches_.back();
  if (kind == ScopeKind::Stretch) open_stretches_.pop_back();
  try {
    finish(event);
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());  // a destructor cannot pass it on
  }
}

void Timeline::op_ran(const char* op, OpInputs inputs, const Tensor& output) {
  if (output.device().is_cuda()) gpu_ = output.device();
  if (depth_ == 0) return add_op_without_scope(op, inputs, output);
  if (!op_) return;
  if (op_->entry->name == op) op_->shape = output.shape();
  if (Node* const node = state_of(output).node.get()) note_maker(node->op_node());
}

void Timeline::note_maker(const Node& node) {
  if (last_maker_ != nullptr) last_maker_->is_last = false;
  last_maker_ = &(makers_[&node] = Maker{node.sequence, op_->entry});
}

// A user's op has called one of ours to make its output, so what follows that is its own work.
void Timeline::add_op_without_scope(const char* op, OpInputs inputs, const Tensor& output) {
  const bool is_view = std::ranges::any_of(inputs, [&](const OpInput& input) {
    return input.tensor->defined() && &array_of(*input.tensor).storage() == &array_of(output).storage();
  });
  if (next_output_ != std::pair(inputs.data(), &output))
    finish({&entry_of(ops_, op), Kind::Forward, is_view ? now() : idle_since_, 0, output.shape()});
  next_output_ = {inputs.data(), &output + 1};
}

void Timeline::run_backward(const Node& node, std::span<const Route> /*routes*/,
                            FunctionRef<void()> closure) {
  if (depth_ > 0) return closure();
  const auto found = makers_.find(&node);
  const Maker maker = found != makers_.end() && found->second.sequence == node.sequence
                          ? found->second
                          : Maker{node.sequence, &entry_of(ops_, node.name)};
  const double start = now();
  {
    struct Restore {
      size_t& depth;
      ~Restore() { --depth; }
    } const restore{++depth_};
    closure();
  }
  if (node.device.is_cuda()) gpu_ = node.device;
  finish({maker.entry, Kind::Backward, start, 0, node.shape}, maker.is_last);
}

}  // namespace gradus::detail
