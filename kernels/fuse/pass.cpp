#include <gradus/kernels/fuse/pass.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <thread>

namespace gradus::kernels::fuse {
namespace {

// The passes of a queue follow one another on the same data, which is slow to move between cores. So even a
// short one is shared out, and a thread helps with another's share only in a long one.
void share_out(int64_t count, int64_t elements, detail::FunctionRef<void(int64_t, int64_t)> body) {
  constexpr int64_t kElementsPerThread = detail::kWorkPerThread / 4;
  constexpr int64_t kElementsPerShare = 1 << 17;
  const int64_t threads = std::clamp<int64_t>(elements / kElementsPerThread, 1, detail::available_threads());
  const int64_t shares =
      std::min(count, threads * std::max<int64_t>(elements / threads / kElementsPerShare, 1));
  threads > 1 && count > 1 ? detail::run_in_parallel(count, shares, body) : body(0, count);
}

void wait_for(const std::atomic<int64_t>& turn, int64_t tile) {
  constexpr int kSpinsBetweenYields = 1 << 12;
  for (int spin = 1; turn.load(std::memory_order_acquire) != tile; spin = (spin + 1) % kSpinsBetweenYields)
    if (spin == 0) std::this_thread::yield();
}

}  // namespace

void run_stage(Stage& stage, Addresses arrays) {
  share_out(stage.positions, stage.elements,
            [&](int64_t begin, int64_t end) { stage.run(begin, end, arrays); });
}

Pass::Pass(std::span<Command* const> commands, const Sizes& sizes)
    : sizes_(sizes),
      turns_(static_cast<size_t>(
          std::ranges::count_if(commands, [](const Command* each) { return each->stage->is_ordered; }))) {
  steps_.reserve(commands.size());
  places_.reserve(3 * commands.size());
  for (const Command* command : commands) {
    steps_.push_back(
        {command->stage.get(), command->stage->positions / sizes.units, command->accesses.size()});
    elements_ += command->stage->elements * command->stage->effort;
    for (const Access& access : command->accesses) {
      const Buffer* const buffer = access.buffer;
      places_.push_back(buffer != nullptr && buffer->slot >= 0
                            ? Place{buffer->slot + access.offset - buffer->stripes.low, buffer->stripes.pitch}
                            : Place{reinterpret_cast<intptr_t>(address_of(access)), 0});
    }
  }
}

Pass::Arrays Pass::arrays_at(const Step& step, const Place* places, intptr_t scratch, int64_t unit) {
  Arrays arrays;
  for (size_t i = 0; i < step.arrays; ++i) {
    const auto [origin, pitch] = places[i];
    arrays[i] = reinterpret_cast<std::byte*>(pitch != 0 ? scratch + origin - unit * pitch : origin);
  }
  return arrays;
}

void Pass::run() {
  for (const Step& step : steps_) step.stage->start();
  share_out(detail::ceil_div(sizes_.units, sizes_.tile), elements_,
            [this](int64_t first, int64_t last) { run_tiles(first, last); });
  const Place* places = places_.data();
  for (const Step& step : steps_) {
    step.stage->finish(arrays_at(step, places, 0, 0).data());
    places += step.arrays;
  }
}

void Pass::run_tiles(int64_t first, int64_t last) {
  const auto bytes = static_cast<size_t>(sizes_.scratch_bytes + kCacheLine);
  const auto memory = std::make_unique_for_overwrite<std::byte[]>(bytes);
  if (detail::poisons_new_memory()) std::memset(memory.get(), 0xFF, bytes);
  const intptr_t scratch = detail::round_up(reinterpret_cast<intptr_t>(memory.get()), kCacheLine);

  for (int64_t own = first; own < last; ++own) {
    const int64_t tile =
        turns_.empty() ? own : next_tile_++;  // threads that take turns need neighbouring tiles
    const int64_t begin = tile * sizes_.tile;
    const int64_t end = std::min(begin + sizes_.tile, sizes_.units);
    const Place* places = places_.data();
    std::atomic<int64_t>* turn = turns_.data();
    for (const Step& step : steps_) {
      Stage& stage = *step.stage;
      if (stage.is_ordered) wait_for(*turn, tile);
      stage.run(begin * step.positions_per_unit, end * step.positions_per_unit,
                arrays_at(step, places, scratch, begin).data());
      if (stage.is_ordered) (turn++)->store(tile + 1, std::memory_order_release);
      places += step.arrays;
    }
  }
}

}  // namespace gradus::kernels::fuse
