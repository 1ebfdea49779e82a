#include <gradus/kernels/fuse/chain.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>

namespace gradus::kernels::fuse {
namespace {

using detail::ceil_div;
using detail::round_up;

int64_t env(const char* name, int64_t usual) { const char* v = std::getenv(name); return v ? std::atoll(v) : usual; }
const int64_t kTileElements = env("TILE", 2048);  // a few such rows fit the first-level cache
const int64_t kBoost = env("BOOST", 1);
constexpr int64_t kMaxTileElements = 1 << 14;
constexpr int64_t kMinTiles = 4;
constexpr int64_t kCacheLine = 64;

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

  std::vector<Slot> free_;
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
  bool is_related = command.is_large && command.stage->elements == cut_.widest;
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
  tile_ = std::min(round_up(std::max<int64_t>(kTileElements / unit_elements, 1), cut_.grain), cut_.units);
  Slots slots;
  const auto bytes_of = [&](const Buffer& buffer) { return round_up(buffer.stripes.pitch * tile_, kCacheLine); };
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
      if (access.is_last && access.buffer->slot >= 0) slots.give_back(access.buffer->slot, bytes_of(*access.buffer));
  }
  scratch_bytes_ = slots.bytes();
}

// What one thread needs to run tiles. A result with a slot is addressed as if it were all there, from an
// origin that puts the present tile in the slot.
class Chain::Tiles {
 public:
  Tiles(const Chain& chain, std::span<std::atomic<int64_t>> turns)
      : chain_(chain),
        turns_(turns),
        scratch_(new(std::align_val_t{kCacheLine}) std::byte[static_cast<size_t>(chain.scratch_bytes_)]) {
    if (detail::poisons_new_memory()) std::memset(scratch_.get(), 0xFF, static_cast<size_t>(chain.scratch_bytes_));
    addresses_.reserve(chain.commands_.size() * (kMaxOperands + 2));
    moving_.reserve(addresses_.capacity());
    steps_.reserve(chain.commands_.size());
    for (const Command* command : chain.commands_) {
      steps_.push_back({command->stage.get(), command->stage->positions / chain.cut_.units, addresses_.size()});
      for (const Access& access : command->accesses) {
        const Buffer* const buffer = access.buffer;
        const bool has_slot = buffer != nullptr && buffer->slot >= 0;
        if (has_slot)
          moving_.push_back({addresses_.size(), reinterpret_cast<intptr_t>(scratch_.get()) + buffer->slot + access.offset - buffer->stripes.low, buffer->stripes.pitch});
        addresses_.push_back(has_slot ? nullptr : address_of(access));
      }
    }
  }

  void run(int64_t tile) {
    const int64_t begin = tile * chain_.tile_;
    const int64_t end = std::min(begin + chain_.tile_, chain_.cut_.units);
    for (const auto& [index, origin, pitch] : moving_) addresses_[index] = reinterpret_cast<std::byte*>(origin - begin * pitch);
    std::atomic<int64_t>* turn = turns_.data();
    for (const auto& [stage, per_unit, first_address] : steps_) {
      if (stage->is_ordered) wait_for(*turn, tile);
      stage->run(begin * per_unit, end * per_unit, &addresses_[first_address]);
      if (stage->is_ordered) (turn++)->store(tile + 1, std::memory_order_release);
    }
  }

 private:
  struct Step {
    Stage* stage;
    int64_t per_unit;
    size_t first_address;
  };

  struct Moving {
    size_t index;
    intptr_t origin;
    int64_t pitch;
  };

  struct Free {
    void operator()(std::byte* bytes) const { operator delete[](bytes, std::align_val_t{kCacheLine}); }
  };

  static void wait_for(const std::atomic<int64_t>& turn, int64_t tile) {
    constexpr int kSpinsBetweenYields = 1 << 12;
    for (int spin = 1; turn.load(std::memory_order_acquire) != tile; spin = (spin + 1) % kSpinsBetweenYields)
      if (spin == 0) std::this_thread::yield();
  }

  const Chain& chain_;
  std::span<std::atomic<int64_t>> turns_;
  std::unique_ptr<std::byte[], Free> scratch_;
  std::vector<Step> steps_;
  std::vector<std::byte*> addresses_;
  std::vector<Moving> moving_;
};

void Chain::run() {
  int64_t elements = 0;
  size_t ordered = 0;
  for (const Command* command : commands_) {
    command->stage->start();
    elements += command->stage->elements;
    ordered += size_t{command->stage->is_ordered};
  }
  // Ordered stages take turns, so threads then take the tiles as they come, and not in stretches.
  std::vector<std::atomic<int64_t>> turns(ordered);
  std::atomic<int64_t> next_tile = 0;
  const int64_t count = ceil_div(cut_.units, tile_);
  detail::parallel_for(count, kBoost * elements / count, [&](int64_t begin, int64_t end) {
    Tiles tiles(*this, turns);
    for (int64_t tile = begin; tile < end; ++tile) tiles.run(ordered > 0 ? next_tile++ : tile);
  });
  for (const Command* command : commands_) {
    if (command->stage->grain == 1) continue;
    std::vector<std::byte*> arrays;
    for (const Access& access : command->accesses) arrays.push_back(access.buffer != nullptr && access.buffer->slot < 0 ? address_of(access) : nullptr);
    command->stage->finish(arrays.data());
  }
}

void Chain::clear() {
  for (const Command* command : commands_)
    for (const Access& access : command->accesses)
      if (access.buffer != nullptr) access.buffer->in_chain = {};
  commands_.clear();
  growth_ = 0;
}

}  // namespace gradus::kernels::fuse
