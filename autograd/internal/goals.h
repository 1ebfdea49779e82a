// How `grad` keeps out of the parts of a graph that it does not need.
#pragma once

#include <gradus/autograd/node.h>

#include <span>
#include <vector>

namespace gradus::detail {

/// The nodes whose gradients a pass is to return. Two facts rule other nodes out. A goal cannot lie
/// behind a node that is older than its first use. And what lies behind a node never changes, so a
/// search that found nothing there need not be made again.
class Goals {
 public:
  /// Throws unless each input requires a gradient.
  explicit Goals(std::span<const Tensor> inputs);

  /// False if `node` is no goal, and none lies behind it.
  bool may_need(const Node& node) const;
  /// Remembers for later passes that no goal lies behind `node`.
  void mark_dead_end(Node& node) const;

 private:
  struct Goal {
    uint64_t first_use;
    uint64_t key;  ///< stands for this goal and all that were used before it
  };

  /// The key of the goals that may lie behind `node`, or 0 if none may.
  uint64_t open_key(const Node& node) const;

  std::vector<Goal> by_first_use_;
  std::vector<const Node*> by_address_;
};

/// Whether the graph of `y` reaches `x`, which requires a gradient.
bool leads_to(const Tensor& y, const Tensor& x);

}  // namespace gradus::detail
