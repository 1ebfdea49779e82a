#pragma once

#include <gradus/nn/module/module.h>

#include <memory>

namespace gradus {
namespace detail {

std::shared_ptr<nn::Module> clone_module(const nn::Module& module, const ModuleClass& declared);

}  // namespace detail

namespace nn {

/// An independent copy of `module`, like Python's `copy.deepcopy`. It has the same class, values, dtypes,
/// devices, modes and hooks, and the same tied and frozen weights, but no gradients. Of an abstract class,
/// such as the `Layer` that `model[0]` gives, it comes in a `std::shared_ptr`.
template <std::derived_from<Module> M>
auto clone(const M& module) {
  constexpr bool kIsBase = std::is_abstract_v<M> || std::same_as<M, Module>;
  static_assert(kIsBase || detail::can_copy<M>(),
                "nn::clone needs a class that can be copied; hold its layers in a std::shared_ptr");
  auto copy = std::dynamic_pointer_cast<M>(detail::clone_module(module, detail::class_of<M>()));
  if constexpr (kIsBase) {
    return copy;
  } else {
    return M(std::move(*copy));
  }
}

/// The same for what a pointer holds, whatever its class.
template <std::derived_from<Module> M>
std::shared_ptr<M> clone(const std::shared_ptr<M>& module) {
  if (!module) return nullptr;
  return std::dynamic_pointer_cast<M>(
      detail::clone_module(*module, detail::class_of<std::remove_const_t<M>>()));
}

}  // namespace nn
}  // namespace gradus
