#pragma once

#include <gradus/data/loader.h>

namespace gradus::detail {

class Prefetcher;

/// The number of steps that `examples` give on each rank.
int64_t count_steps(int64_t examples, const data::DataLoaderOptions& options);

/// One rank's batches of one epoch, from some position on. A batch depends on the options, the epoch
/// and its position alone, so it is the same on any thread and after any resumption.
class Epoch {
 public:
  /// `options.seed` is set.
  Epoch(data::AnyDataset dataset, const data::DataLoaderOptions& options, int64_t number, int64_t position);
  ~Epoch();

  int64_t number() const { return number_; }
  bool is_shuffled() const { return options_.shuffle; }
  /// The position at which it began.
  int64_t start() const { return start_; }
  /// How many examples all ranks together have been handed.
  int64_t position() const { return position_of(step_); }
  /// The next batch, or one that is undefined at the end.
  data::Batch next();

 private:
  int64_t position_of(int64_t step) const;
  data::Batch make_batch(int64_t step) const;
  void abandon_inherited_workers();
  bool request_batches();

  data::AnyDataset dataset_;
  data::DataLoaderOptions options_;
  int64_t number_;
  uint64_t seed_;
  int64_t examples_;
  Tensor order_;  // undefined unless it is shuffled
  int64_t start_;
  int64_t steps_;
  int64_t step_ = 0;
  std::unique_ptr<Prefetcher> prefetcher_;  // last, because its threads read the rest
};

}  // namespace gradus::detail
