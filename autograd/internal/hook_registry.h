#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

namespace gradus::detail {

/// The hooks of a tensor or of a layer. An owner that threads share brings its own lock.
template <class Hook>
class HookRegistry {
 public:
  /// Gives the number by which a handle removes the hook.
  uint64_t add(Hook hook) {
    by_age_[added_] = std::make_shared<Hook>(std::move(hook));
    return added_++;
  }

  /// Gives the hook, if it was still there, so that it can die outside a lock.
  std::shared_ptr<Hook> remove(uint64_t id) {
    auto entry = by_age_.extract(id);
    return entry ? std::move(entry.mapped()) : nullptr;
  }

  bool empty() const { return by_age_.empty(); }

  /// A list that stays as it is while its hooks add others, or remove themselves.
  std::vector<std::shared_ptr<Hook>> oldest_first() const {
    std::vector<std::shared_ptr<Hook>> hooks;
    hooks.reserve(by_age_.size());
    for (const auto& [id, hook] : by_age_) hooks.push_back(hook);
    return hooks;
  }

 private:
  std::map<uint64_t, std::shared_ptr<Hook>> by_age_;
  uint64_t added_ = 0;
};

}  // namespace gradus::detail
