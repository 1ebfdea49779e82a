#pragma once

#include <gradus/data/dataset.h>

namespace gradus::detail {
class Epoch;
}

namespace gradus::data {

/// Options of `DataLoader`.
struct DataLoaderOptions {
  int64_t batch_size = 1;
  bool shuffle = false;            ///< gives each epoch an order of its own
  bool drop_last = false;          ///< leaves out a last batch that is not full
  std::optional<Device> device{};  ///< where the batches go; by default they stay with the dataset
  /// Of the shuffling and of the dataset's own draws. By default it is drawn once from
  /// `default_generator()`, or is 0 if there are several ranks, which must agree on it.
  std::optional<uint64_t> seed{};
  int64_t num_workers = 0;  ///< threads that make batches ahead of the loop; results do not depend on it
  int64_t rank = 0;         ///< which share of the examples this loader gives
  int64_t world_size = 1;   ///< the number of shares, which all have the same number of batches
};

/// Cuts a dataset into batches. Each loop over it is one epoch: `for (const auto& [x, y] : loader)`.
class DataLoader {
 public:
  /// What `end()` gives.
  struct Sentinel {};

  /// One pass over the batches.
  class Iterator {
   public:
    using value_type = Batch;
    using difference_type = std::ptrdiff_t;

    /// The current batch.
    const Batch& operator*() const { return batch_; }
    /// Its members.
    const Batch* operator->() const { return &batch_; }
    /// Fetches the next batch.
    Iterator& operator++();
    /// The same.
    void operator++(int) { ++*this; }
    /// Whether the epoch is over.
    bool operator==(Sentinel /*end*/) const { return !batch_.inputs.defined(); }

   private:
    friend class DataLoader;

    explicit Iterator(DataLoader& loader);

    DataLoader* loader_;
    std::shared_ptr<detail::Epoch> epoch_;
    Batch batch_;
  };

  explicit DataLoader(AnyDataset dataset, const DataLoaderOptions& options = {});

  /// Starts the next epoch. After `load_state_dict`, it goes on with the one that was under way.
  Iterator begin();
  /// The end of the epoch.
  Sentinel end() const { return {}; }

  /// The number of batches in a whole epoch.
  int64_t size() const;
  /// The number of batches that the epoch under way has yet to give, or between epochs `size()`.
  int64_t remaining() const;
  /// The number of the epoch that is under way or comes next, from 0.
  int64_t epoch() const { return place_.epoch; }
  /// Whether the last example of this rank's epoch repeats another, to make the shares equal.
  bool ends_with_repeat() const;
  /// The dataset that the batches come from.
  const AnyDataset& dataset() const { return dataset_; }
  /// The options in force. Their seed is always set.
  const DataLoaderOptions& options() const { return options_; }

  /// The options, the seed and the position. A batch that has been handed out counts as done.
  TensorMap state_dict() const;
  /// Restores the seed and the position, and keeps the options that this loader was given. An epoch that was
  /// under way ends in its own order, so each example comes once. Every rank loads the same state. A failure
  /// lists every mismatch and changes nothing.
  void load_state_dict(const TensorMap& state);

 private:
  struct Place {
    int64_t epoch = 0;
    bool is_shuffled = false;
    int64_t start = 0;     // the position at which the epoch was resumed
    int64_t position = 0;  // how many of its examples have been handed out, on all ranks
    bool has_loop = false;
  };

  AnyDataset dataset_;
  DataLoaderOptions options_;
  Place place_{0, options_.shuffle};
};

}  // namespace gradus::data
