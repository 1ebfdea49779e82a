#pragma once

#include <gradus/kernels/fuse/command.h>

namespace gradus::kernels::fuse {

/// Commands that run together, tile by tile. The work of each falls into the same number of units, and
/// no unit touches what another writes. A tile is some units of all the commands.
class Chain {
 public:
  bool is_empty() const { return commands_.empty(); }
  std::span<Command* const> commands() const { return commands_; }
  /// The bytes that it would take if it ended here.
  int64_t growth() const { return growth_; }

  /// The most elements that any of its commands works on.
  int64_t widest() const { return cut_.widest; }

  void start(Command& command);
  bool try_to_add(Command& command);

  /// Gives a slot to each result that lives only within a tile. The other buffers then need memory.
  void lay_out();
  void run();
  void clear();

 private:
  /// A way to cut the work.
  struct Cut {
    int64_t units = 1;
    int64_t grain = 1;   ///< a tile has a multiple of this many
    int64_t widest = 0;  ///< the most elements that a stage has in all

    void include(const Stage& stage);
    bool is_fine_enough() const;
  };

  void add(Command& command, const Cut& cut);

  List<Command*> commands_;
  Cut cut_;
  int64_t growth_ = 0;
  int64_t tile_ = 0;  // in units
  int64_t scratch_bytes_ = 0;
};

}  // namespace gradus::kernels::fuse
