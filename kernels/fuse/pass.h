#pragma once

#include <gradus/kernels/fuse/command.h>

namespace gradus::kernels::fuse {

inline constexpr int64_t kCacheLine = 64;

/// Where an access starts, once its buffer has memory.
inline std::byte* address_of(const Access& access) {
  return access.buffer != nullptr ? access.buffer->data() + access.offset : nullptr;
}

/// Runs one stage, shared out as a Pass would be.
void run_stage(Stage& stage, Addresses arrays);

/// The run of a chain on all threads, with all that they read of it in two short tables.
class Pass {
 public:
  struct Sizes {
    int64_t units;
    int64_t tile;  ///< in units
    int64_t scratch_bytes;
  };

  Pass(std::span<Command* const> commands, const Sizes& sizes);

  void run();

 private:
  struct Step {
    Stage* stage;
    int64_t positions_per_unit;
    size_t arrays;
  };

  /// An array with a slot is addressed as if it were all there, from where the present tile falls in the
  /// slot.
  struct Place {
    intptr_t origin;  ///< with a slot, within the scratch memory
    int64_t pitch;    ///< of a unit with a slot, and otherwise 0
  };

  using Arrays = std::array<std::byte*, kMaxStageArrays>;

  static Arrays arrays_at(const Step& step, const Place* places, intptr_t scratch, int64_t unit);
  void run_tiles(int64_t first, int64_t last);

  Sizes sizes_;
  List<Step> steps_;
  List<Place> places_;
  int64_t elements_ = 0;
  std::vector<std::atomic<int64_t>> turns_;  // for each ordered stage, the tile that may run it
  alignas(kCacheLine) std::atomic<int64_t> next_tile_ = 0;
};

}  // namespace gradus::kernels::fuse
