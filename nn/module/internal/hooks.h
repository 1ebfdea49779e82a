#pragma once

#include <gradus/autograd/internal/hook_registry.h>
#include <gradus/nn/module/layer.h>

#include <functional>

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

  HookRegistry<Hook> registry;
};

}  // namespace gradus::detail
