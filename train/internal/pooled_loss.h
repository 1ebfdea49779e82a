// The loss of many batches, as the loss function would give it for all of them at once.
#pragma once

#include <gradus/train/evaluate.h>

namespace gradus::detail {

/// A batch's loss, and the float64 sums that it adds to those of other batches and ranks.
struct TalliedLoss {
  Tensor loss;
  Tensor sums;
  bool took_probabilities = false;  ///< and not logits
};

/// Calls a loss function, and finds out what each batch weighs.
class LossTally {
 public:
  explicit LossTally(const train::Loss& loss) : loss_(loss) {}

  TalliedLoss operator()(const Tensor& outputs, const Tensor& targets);

 private:
  bool is_total(const Tensor& loss, const Tensor& outputs, const Tensor& targets);

  const train::Loss& loss_;
  std::optional<bool> is_total_;
};

/// The loss that some sums stand for, or nothing if no label or element has counted.
std::optional<double> pooled_loss(const Tensor& sums);

/// Stored sums in today's layout. Gradus 0.1 stored a total and a number of examples.
Tensor upgraded_loss_sums(const Tensor& stored);

}  // namespace gradus::detail
