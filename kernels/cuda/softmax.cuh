#pragma once

#include <gradus/kernels/cuda/building_blocks/extremes.cuh>
#include <gradus/kernels/cuda/building_blocks/lines.cuh>

#include <math.h>

namespace gradus::kernels::cuda {

/// What turns the scores of one line into probabilities. Subtracting the largest keeps exp finite.
template <class T>
class Normaliser {
 public:
  /// For scores that are log-probabilities already.
  Normaliser() = default;

  /// `scores(position)` reads a Pack of the line. The whole block must make one, and needs room for a T.
  template <size_t N, class Scores>
  __device__ Normaliser(const Line<N>& line, const Scores& scores) {
    const auto larger = [](T a, T b) { return beats(a, b) ? a : b; };
    largest_ = line.reduce(sure_loser<T>(), larger, [&](int64_t i) { return scores(i).folded(larger); });
    sum_ = line.reduce(T{0}, Plus{}, [&](int64_t i) {
      auto terms = scores(i);
      for (T& term : terms.lanes) term = exp(term - largest_);
      return terms.folded(Plus{});
    });
    log_sum_ = log(sum_);
  }

  __device__ T probability(T score) const { return exp(score - largest_) / sum_; }
  __device__ T log_probability(T score) const { return score - largest_ - log_sum_; }

 private:
  T largest_ = 0;
  T sum_ = 1;
  T log_sum_ = 0;
};

}  // namespace gradus::kernels::cuda
