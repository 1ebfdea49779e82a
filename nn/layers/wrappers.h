// Layers that are made from other layers, from a function, or from nothing.
#pragma once

#include <gradus/nn/module/layer.h>

#include <memory>

namespace gradus::detail {
class Cloner;
}

namespace gradus::nn {

/// Passes its input through.
struct Identity : Layer {
  Tensor forward(const Tensor& x) override { return x; }
};

/// A function as a layer: `Lambda([](const Tensor& x) { return 2 * x; })`. It has no parameters.
class Lambda : public Layer {
 public:
  explicit Lambda(std::function<Tensor(const Tensor&)> function);

  Tensor forward(const Tensor& x) override { return (*function_)(x); }
  GRADUS_DETAIL_MEMBERS()

 private:
  friend class detail::Cloner;

  std::shared_ptr<std::function<Tensor(const Tensor&)>> function_;  // copies share what it has captured
};

/// `x + body(x)`, or `shortcut(x) + body(x)`. The two terms must have the same shape.
class Residual : public Layer {
 public:
  /// Copies or moves the body in. A lone Residual is copied, as C++ demands; put it in a Sequential to nest
  /// it.
  template <detail::AnyLayer Body>
  requires(!detail::CopyOf<Residual, Body>) explicit Residual(Body&& body_layer)
      : Residual(detail::to_heap(std::forward<Body>(body_layer)), nullptr) {}

  /// With a shortcut, for a body that changes the shape.
  template <detail::AnyLayer Body, detail::AnyLayer Shortcut>
  Residual(Body&& body_layer, Shortcut&& shortcut_layer)
      : Residual(detail::to_heap(std::forward<Body>(body_layer)),
                 detail::to_heap(std::forward<Shortcut>(shortcut_layer))) {}

  /// From layers whose classes are only known at run time. The shortcut may be null.
  Residual(std::shared_ptr<Layer> body_layer, std::shared_ptr<Layer> shortcut_layer);

  Tensor forward(const Tensor& x) override;

  std::shared_ptr<Layer> body;
  std::shared_ptr<Layer> shortcut;  ///< null for none
  GRADUS_DETAIL_MEMBERS(body, shortcut)
  GRADUS_DETAIL_ARGUMENTS(body, shortcut)
};

}  // namespace gradus::nn
