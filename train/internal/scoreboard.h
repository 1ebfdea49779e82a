#pragma once

#include <gradus/train/internal/pooled_loss.h>

namespace gradus::detail {

/// The loss and the metrics of one pass over the data. What is const sums over the ranks, and so
/// must be called on all of them, but for `own_loss`.
class Scoreboard {
 public:
  Scoreboard(const train::Loss& loss, const std::vector<train::Metric>& metrics, train::Ranks world);

  /// "loss", and then the given ones.
  const std::vector<train::Metric>& metrics() const { return metrics_; }

  /// Scores a batch, and gives its loss.
  Tensor add(const Tensor& outputs, const Tensor& targets);
  /// Scores a batch whose last example only evens out the ranks' shares, and so must not count.
  /// `first_outputs(n)` gives the outputs of the first n examples.
  void add_all_but_last(int64_t examples, FunctionRef<Tensor(int64_t)> first_outputs, const Tensor& targets);
  void reset();

  /// The loss of this rank so far, or nothing if no label has counted.
  std::optional<double> own_loss() const;
  train::Scores scores() const;

  TensorMap state_dict() const;
  /// Rank 0 takes the sums, and the others start from zero.
  void load_state_dict(const TensorMap& state);

 private:
  /// Like `reset`, but the sums keep their shapes, so that they still add to those of other ranks.
  void zero();
  std::vector<train::Metric> totals() const;

  LossTally tally_;
  std::vector<train::Metric> metrics_;
  train::Ranks world_;
};

/// Whether the batch that `loader` has just given ends with an example that another rank has had.
inline bool gave_repeat(const data::DataLoader& loader) {
  return loader.ends_with_repeat() && loader.remaining() == 0;
}

/// Throws in the name of `op` unless `loader` has a batch, and any sharding of it is that of `world`.
void check_loader(const char* op, const char* role, const data::DataLoader& loader,
                  const train::Ranks& world);

}  // namespace gradus::detail
