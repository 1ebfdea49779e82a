#pragma once

#include <gradus/nn/module/layer.h>

#include <memory>

namespace gradus::nn {

/// Runs layers one after another. They are named "0", "1" and so on. With none, the input passes through.
class Sequential : public Layer {
 public:
  /// Copies or moves the layers in. A lone Sequential is copied, as C++ demands; `append` nests it.
  template <detail::AnyLayer... Layers>
  requires(!detail::CopyOf<Sequential, Layers...>) explicit(sizeof...(Layers) == 1)
      Sequential(Layers&&... layers) {
    (append(std::forward<Layers>(layers)), ...);
  }

  /// Adds a layer at the end. Other copies of this Sequential can then no longer be used.
  template <detail::AnyLayer L>
  Sequential& append(L&& layer) {
    return append(detail::to_heap(std::forward<L>(layer)));
  }

  /// Adds a layer whose class is only known at run time.
  Sequential& append(std::shared_ptr<Layer> layer);

  /// The number of layers.
  int64_t size() const { return std::ssize(layers_); }
  /// The layer at `index`. A negative one counts from the end.
  Layer& operator[](int64_t index) const;

  /// The same as its own class: `model.at<nn::Linear>(-1).weight`. Throws if it has another.
  template <std::derived_from<Layer> L>
  L& at(int64_t index) const {
    auto* layer = dynamic_cast<L*>(&(*this)[index]);
    if (layer == nullptr) fail_class(index);
    return *layer;
  }

  Tensor forward(const Tensor& x) override;

 private:
  friend detail::Registration detail::register_built_in<>(Sequential& module);

  [[noreturn]] void fail_class(int64_t index) const;
  void gradus_listed(detail::Members& members);

  std::vector<std::shared_ptr<Layer>> layers_;
  detail::Registration registration_ = detail::register_built_in(*this);
};

}  // namespace gradus::nn
