#include <gradus/kernels/fuse/chain.h>
#include <gradus/kernels/fuse/pass.h>

#include <algorithm>

namespace gradus::kernels::fuse {
namespace {

using detail::round_up;

constexpr int64_t kTileElements = 1 << 11;  // a few such rows fit the first-level cache
constexpr int64_t kTurnElements = 1 << 13;  // for threads that take turns, as each handover is a wait
constexpr int64_t kMaxTileElements = 1 << 15;
constexpr int64_t kMinTiles = 4;

// Shares out a thread's scratch memory. The slot that was freed last is the likeliest to be in the cache.
class Slots {
 public:
  int64_t take(int64_t bytes) {
    const auto found = std::ranges::find(free_.rbegin(), free_.rend(), bytes, &Slot::bytes);
    if (found == free_.rend()) return std::exchange(end_, end_ + bytes);
    const int64_t start = found->start;
    free_.erase(std::next(found).base());
    return start;
  }

  void give_back(int64_t start, int64_t bytes) { free_.push_back({start, bytes}); }
  int64_t bytes() const { return end_; }

 private:
  struct Slot {
    int64_t start;
    int64_t bytes;
  };

  List<Slot> free_;
  int64_t end_ = 0;
};

}  // namespace

void Chain::Cut::include(const Stage& stage) {
  widest = std::max(widest, stage.elements);
  if (stage.grain > 1) grain = std::lcm(grain, stage.grain / std::gcd(stage.grain, stage.positions / units));
}

bool Chain::Cut::is_fine_enough() const {
  return units >= kMinTiles * grain && widest / units * grain <= kMaxTileElements;
}

void Chain::start(Command& command) {
  Cut cut{.units = command.stage->positions};
  cut.include(*command.stage);
  add(command, cut);
}

bool Chain::try_to_add(Command& command) {
  if (!command.stage) return false;
  int64_t units = cut_.units;
  const auto divide = [&](int64_t steps) { units = steps == units ? units : std::gcd(units, steps); };
  divide(command.stage->positions);
  bool is_related = command.is_large() && command.stage->elements == cut_.widest;
  for (const Access& access : command.accesses) {
    if (access.buffer == nullptr || !access.buffer->in_chain.precedes(access.writes)) continue;
    is_related = true;
    divide(access.buffer->stripes.merged(access.stripes).steps);
  }
  if (!is_related || units < kMinTiles) return false;

  Cut cut = cut_;
  if (units != cut_.units) {
    cut = {.units = units};
    for (const Command* earlier : commands_) cut.include(*earlier->stage);
  }
  cut.include(*command.stage);
  if (!cut.is_fine_enough()) return false;
  add(command, cut);
  return true;
}

void Chain::add(Command& command, const Cut& cut) {
  commands_.push_back(&command);
  cut_ = cut;
  growth_ += growth_by(command);
  for (const Access& access : command.accesses) {
    Buffer* const buffer = access.buffer;
    if (buffer == nullptr) continue;
    buffer->stripes = buffer->in_chain.accesses > 0 ? buffer->stripes.merged(access.stripes) : access.stripes;
    buffer->in_chain.add(access.writes);
  }
}

void Chain::lay_out() {
  const int64_t unit_elements = cut_.widest / cut_.units;
  const bool takes_turns =
      std::ranges::any_of(commands_, [](const Command* each) { return each->stage->is_ordered; });
  const int64_t wanted = (takes_turns ? kTurnElements : kTileElements) / unit_elements;
  tile_ = std::min(round_up(std::max<int64_t>(wanted, 1), cut_.grain), cut_.units);
  Slots slots;
  const auto bytes_of = [&](const Buffer& buffer) {
    return round_up(buffer.stripes.pitch * tile_, kCacheLine);
  };
  for (const Command* command : commands_) {
    for (const Access& access : command->accesses) {
      Buffer* const buffer = access.buffer;
      if (!access.is_first || buffer->is_held || buffer->in_chain.accesses < buffer->queued.accesses ||
          buffer->real.has_memory() || buffer->stripes.steps == 1 || buffer->stripes.steps % cut_.units != 0)
        continue;
      buffer->stripes = buffer->stripes.coarsened(cut_.units);
      buffer->slot = slots.take(bytes_of(*buffer));
    }
    for (const Access& access : command->accesses)
      if (access.is_last && access.buffer->slot >= 0)
        slots.give_back(access.buffer->slot, bytes_of(*access.buffer));
  }
  scratch_bytes_ = slots.bytes();
}

void Chain::run() {
  Pass(commands_, {.units = cut_.units, .tile = tile_, .scratch_bytes = scratch_bytes_}).run();
}

void Chain::clear() {
  for (const Command* command : commands_)
    for (const Access& access : command->accesses)
      if (access.buffer != nullptr) access.buffer->in_chain = {};
  commands_.clear();
  growth_ = 0;
}

}  // namespace gradus::kernels::fuse
