#pragma once

#include <gradus/core/function_ref.h>
#include <gradus/nn/module/module.h>

/// Inside a built-in layer: the arguments that would construct it again, which `save_model` stores.
#define GRADUS_DETAIL_ARGUMENTS(...) \
  auto gradus_arguments(auto visit) const { return visit(__VA_ARGS__); }

namespace gradus {
namespace detail {

/// `hook`, returning an undefined tensor where it returned nothing.
template <class... Arguments, class Hook>
auto returning_tensor(Hook hook) {
  if constexpr (std::is_void_v<std::invoke_result_t<Hook&, Arguments...>>) {
    return [hook = std::move(hook)](Arguments... arguments) mutable { return hook(arguments...), Tensor{}; };
  } else {
    return hook;
  }
}

}  // namespace detail

namespace nn {

/// Returned when a hook is put on a layer. Dropping it leaves the hook in place.
class ForwardHookHandle {
 public:
  ForwardHookHandle() = default;
  /// Takes the hook off its layer.
  void remove();

 private:
  friend class Layer;

  detail::Ref<detail::ForwardHooks> hooks_;
  uint64_t id_ = 0;
};

/// A module with one input and one output. Override `forward`, and call the layer like a function.
class Layer : public Module {
 public:
  /// Runs `forward` and the hooks. An Error from them gains the path and the class of the layer that failed.
  Tensor operator()(const Tensor& x);

  /// What the layer computes.
  virtual Tensor forward(const Tensor& x) = 0;

  /// Calls `hook(layer, input)` before each `forward`. A defined tensor that it returns replaces the input.
  template <std::invocable<Layer&, const Tensor&> Hook>
  ForwardHookHandle register_forward_pre_hook(Hook hook) {
    return add_hook(detail::returning_tensor<Layer&, const Tensor&>(std::move(hook)), nullptr,
                    !std::is_void_v<std::invoke_result_t<Hook&, Layer&, const Tensor&>>);
  }

  /// Calls `hook(layer, input, output)` after each one. A defined tensor that it returns replaces the output.
  template <std::invocable<Layer&, const Tensor&, const Tensor&> Hook>
  ForwardHookHandle register_forward_hook(Hook hook) {
    return add_hook(nullptr, detail::returning_tensor<Layer&, const Tensor&, const Tensor&>(std::move(hook)),
                    !std::is_void_v<std::invoke_result_t<Hook&, Layer&, const Tensor&, const Tensor&>>);
  }

 protected:
  Layer() = default;
  Layer(const Layer&) = default;
  Layer(Layer&&) noexcept = default;
  Layer& operator=(const Layer&) = default;
  Layer& operator=(Layer&&) = default;  // NOLINT(performance-noexcept-move-constructor)

  /// `operator()` with `compute` in the place of `forward`, for an overload that takes more arguments.
  Tensor call(const Tensor& x, detail::FunctionRef<Tensor(const Tensor&)> compute);

 private:
  bool has_hooks() const;
  ForwardHookHandle add_hook(std::function<Tensor(Layer&, const Tensor&)> before,
                             std::function<Tensor(Layer&, const Tensor&, const Tensor&)> after,
                             bool may_replace);
  Tensor with_hooks(const Tensor& x, detail::FunctionRef<Tensor(const Tensor&)> compute);
};

}  // namespace nn

namespace detail {

/// A reference, perhaps a constant one, to a layer.
template <class L>
concept AnyLayer = std::derived_from<std::remove_cvref_t<L>, nn::Layer>;

/// Whether a constructor of `Class` that takes `Arguments` is its copy or move constructor.
template <class Class, class... Arguments>
concept CopyOf = sizeof...(Arguments) == 1 && (std::same_as<std::remove_cvref_t<Arguments>, Class> && ...);

}  // namespace detail
}  // namespace gradus
