#include <gradus/autograd/internal/goals.h>
#include <gradus/core/internal/check.h>

#include <algorithm>
#include <unordered_set>

namespace gradus::detail {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;

// An address may be used again, but never by a node behind one that was searched for it: all of those
// were alive then. The bits are mixed, so that sums of keys do not collide.
uint64_t key_of(const Node& node) {
  uint64_t bits = reinterpret_cast<uintptr_t>(&node);
  for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15;
  return bits;
}

}  // namespace

Goals::Goals(std::span<const Tensor> inputs) {
  for (const Tensor& input : inputs) {
    GRADUS_CHECK(state_of(input, "grad").requires_grad, "grad: input {} {} does not require a gradient",
                 by_address_.size(), input.shape());
    const Node& node = *state_of(input).node;
    by_first_use_.push_back({node.first_use.load(kRelaxed), key_of(node)});
    by_address_.push_back(&node);
  }
  std::ranges::sort(by_address_);
  std::ranges::sort(by_first_use_, {}, &Goal::first_use);
  for (size_t i = 1; i < by_first_use_.size(); ++i) by_first_use_[i].key += by_first_use_[i - 1].key;
}

uint64_t Goals::open_key(const Node& node) const {
  if (node.is_leaf()) return 0;
  const auto later = std::ranges::upper_bound(by_first_use_, node.sequence, {}, &Goal::first_use);
  if (later == by_first_use_.begin()) return 0;
  const uint64_t key = (later - 1)->key;
  for (const auto& searched : node.dead_end_for)
    if (searched.load(kRelaxed) == key) return 0;
  return key;
}

bool Goals::may_need(const Node& node) const {
  return open_key(node) != 0 || std::ranges::binary_search(by_address_, &node);
}

// Threads that race here can only lose a key, which costs a search.
void Goals::mark_dead_end(Node& node) const {
  uint64_t key = open_key(node);
  if (key == 0) return;
  for (auto& searched : node.dead_end_for) key = searched.exchange(key, kRelaxed);
}

bool leads_to(const Tensor& y, const Tensor& x) {
  if (!y.requires_grad()) return false;
  const Goals goal({&x, 1});
  std::vector<const Node*> waiting{state_of(y).node.get()};
  std::unordered_set<const Node*> seen;
  while (!waiting.empty()) {
    const Node* const node = waiting.back();
    waiting.pop_back();
    if (node == state_of(x).node.get()) return true;
    for (const Edge& edge : node->edges)
      if (edge.node && goal.may_need(*edge.node) && seen.insert(edge.node.get()).second)
        waiting.push_back(edge.node.get());
  }
  return false;
}

}  // namespace gradus::detail
