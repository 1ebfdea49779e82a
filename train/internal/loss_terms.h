#pragma once

#include <gradus/autograd/observer.h>

namespace gradus::detail {

/// One of the numbers that add up to a loss.
struct LossTerm {
  Tensor value;
  Tensor weight{};       ///< if it comes from a mean, what that divided by
  bool is_root = false;  ///< whether it is the square root of that mean
};

/// Watches a loss function, which tells nobody how many labels or elements its means are over.
class LossWatcher final : Observer {
 public:
  /// The most terms that `terms_of` gives.
  static constexpr size_t kMostTerms = 8;

  /// For the loss of a model's `outputs`, which have so many `rows`.
  LossWatcher(Tensor outputs, int64_t rows) : outputs_(std::move(outputs)), rows_(rows) {}

  bool saw_mean() const { return !steps_.empty(); }
  /// Whether the loss took the outputs for probabilities.
  bool saw_probabilities() const { return saw_probabilities_; }
  /// Stops watching, and takes a result of one element apart.
  std::vector<LossTerm> terms_of(const Tensor& loss);

 private:
  /// A mean, or an op that gives one element from the result of one.
  struct Step {
    std::string_view op;
    std::vector<Tensor> inputs;  // a number is undefined
    Tensor output;
    uint64_t version;
    std::optional<int64_t> count;   // of the elements, if it is a mean itself
    std::vector<LossTerm> terms{};  // none if they are not known
  };

  void op_ran(const char* op, OpInputs inputs, const Tensor& output) override;
  std::optional<int64_t> count_of(std::string_view op, const std::vector<Tensor>& inputs) const;
  const Step* step_behind(const Tensor& value) const;
  std::vector<LossTerm> known_terms(const Tensor& value) const;
  std::vector<LossTerm> terms_after(const Step& step) const;

  Tensor outputs_;
  int64_t rows_;
  std::vector<Step> steps_;
  std::vector<std::pair<Tensor, int64_t>> means_;  // of any shape, each with the elements that it is over
  bool is_watching_ = true;
  bool saw_probabilities_ = false;
  bool has_merged_examples_ = false;
};

}  // namespace gradus::detail
