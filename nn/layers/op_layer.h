// Layers that only call an op with the arguments that they were made with.
#pragma once

#include <gradus/nn/module/layer.h>

namespace gradus::detail {

/// `op(x, options)`.
template <class Options, Tensor (&op)(const Tensor&, const Options&)>
class OptionsLayer : public nn::Layer {
 public:
  OptionsLayer() = default;
  explicit OptionsLayer(const Options& options) : options_(options) {}

  Tensor forward(const Tensor& x) override { return op(x, options_); }
  GRADUS_DETAIL_ARGUMENTS(options_)

 private:
  Options options_{};
};

/// `op(x, argument)`.
template <class Argument, Tensor (&op)(const Tensor&, Argument)>
class ArgumentLayer : public nn::Layer {
 public:
  explicit ArgumentLayer(Argument argument) : argument_(argument) {}

  Tensor forward(const Tensor& x) override { return op(x, argument_); }
  GRADUS_DETAIL_ARGUMENTS(argument_)

 private:
  Argument argument_;
};

/// `op(x, window, options)`.
template <class Window, class Options, Tensor (&op)(const Tensor&, Window, const Options&)>
class WindowLayer : public nn::Layer {
 public:
  explicit WindowLayer(Window window, const Options& options = {}) : window_(window), options_(options) {}

  Tensor forward(const Tensor& x) override { return op(x, window_, options_); }
  GRADUS_DETAIL_ARGUMENTS(window_, options_)

 private:
  Window window_;
  Options options_;
};

}  // namespace gradus::detail
