// Lets `checkpoint` repeat a function's random draws. Rewinding the generator would not do: there
// may be several, and other threads may draw from them meanwhile.
#pragma once

#include <gradus/core/function_ref.h>
#include <gradus/core/internal/check.h>

#include <vector>

namespace gradus::detail {

/// For as long as it lives, notes each seed and position that a Generator gives to this thread, or
/// else gives the noted ones again and leaves the generators alone.
class DrawTape {
 public:
  enum class Mode : uint8_t { Record, Replay };

  DrawTape(Mode mode, std::vector<uint64_t>& values) : mode_(mode), values_(values) {}
  DrawTape(const DrawTape&) = delete;
  DrawTape& operator=(const DrawTape&) = delete;
  ~DrawTape() { innermost = outer_; }

  /// `live()`, unless a tape is being replayed.
  static uint64_t next(FunctionRef<uint64_t()> live, DrawTape* tape = innermost) {
    if (tape == nullptr) return live();
    if (tape->mode_ == Mode::Record) return tape->values_.emplace_back(next(live, tape->outer_));
    GRADUS_CHECK(tape->position_ < tape->values_.size(),
                 "checkpoint: the function drew more random numbers in backward than in forward");
    return tape->values_[tape->position_++];
  }

  bool is_at_end() const { return position_ == values_.size(); }

 private:
  static constinit inline thread_local DrawTape* innermost = nullptr;

  DrawTape* outer_ = std::exchange(innermost, this);
  Mode mode_;
  std::vector<uint64_t>& values_;
  size_t position_ = 0;
};

}  // namespace gradus::detail
