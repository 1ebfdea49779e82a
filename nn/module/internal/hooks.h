#pragma once

#include <gradus/nn/module/layer.h>

#include <functional>
#include <map>
#include <memory>

namespace gradus::detail {

/// The hooks of one layer and its copies.
struct ForwardHooks final : RefCounted {
  struct Hook {
    std::function<Tensor(nn::Layer&, const Tensor&)> before;
    std::function<Tensor(nn::Layer&, const Tensor&, const Tensor&)> after;
    bool may_replace;  ///< whether it returns a tensor
  };

  /// The same hooks for another layer, which no handle removes.
  Ref<ForwardHooks> clone() const;
  /// Whether any of them may change what the layer computes.
  bool may_replace() const;

  std::map<uint64_t, std::shared_ptr<Hook>> by_age;
  uint64_t added = 0;
};

}  // namespace gradus::detail
