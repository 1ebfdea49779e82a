#pragma once

#include <gradus/data/loader.h>
#include <gradus/nn/module/layer.h>
#include <gradus/train/metrics.h>
#include <gradus/train/ranks.h>

namespace gradus::train {

/// The loss of a batch, from its outputs and targets: a lambda, or an op such as `cross_entropy`.
class Loss : public std::function<Tensor(const Tensor& outputs, const Tensor& targets)> {
 public:
  using function::function;

  /// An op, with its default options.
  template <class Options>
  Loss(Tensor (*op)(const Tensor&, const Tensor&, const Options&))
      : function([op](const Tensor& outputs, const Tensor& targets) { return op(outputs, targets, {}); }) {}
};

/// Figures by name, such as "loss" and "accuracy".
using Scores = std::map<std::string, double>;

/// Options of `evaluate`.
struct EvaluateOptions {
  std::vector<Metric> metrics{};
  Ranks world{};  ///< the scores are over the batches of all ranks
};

/// The loss and the metrics over one epoch of `loader`, in evaluation mode and without a graph. Each is
/// what the whole epoch would give as one batch.
Scores evaluate(nn::Layer& model, const Loss& loss, data::DataLoader& loader,
                const EvaluateOptions& options = {});

}  // namespace gradus::train
