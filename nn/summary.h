#pragma once

#include <gradus/nn/module/layer.h>

namespace gradus::nn {

/// Options of `summary`.
struct SummaryOptions {
  int64_t depth = INT64_MAX;  ///< modules that lie deeper are counted with the one that holds them
};

/// A table of the layers, their output shapes for `input`, and their parameters. It changes nothing.
std::string summary(Layer& model, const Tensor& input, const SummaryOptions& options = {});

/// The same for any module, which `run` calls: `summary(model, [&] { model.forward(x, mask); })`.
std::string summary(Module& model, const std::function<void()>& run, const SummaryOptions& options = {});

}  // namespace gradus::nn
