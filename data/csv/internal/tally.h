#pragma once

#include <cmath>

namespace gradus::detail {

/// Some rows of one column, and whether a number sums them up, to the decimals that it shows.
struct Tally {
  void add(double value);

  bool has_sum(double value) const;
  bool has_mean(double value) const;
  /// The standard deviation or error, or the variance.
  bool has_spread(double value) const;
  /// The sum, the mean or an extreme.
  bool has(double value) const {
    return has_sum(value) || has_mean(value) || value == least || value == most;
  }

  /// These leave out what an ordinary row would often hit on.
  bool has_unlikely_sum(double value) const {
    return nonzero >= 3 && (value > most || value < least) && has_sum(value);
  }
  bool has_unlikely_mean(double value) const {
    return count >= 3 && value != std::round(value) && has_mean(value) &&
           std::abs(value - sum / count) < (most - least) / 1000;
  }
  /// How often an ordinary row would come so near to the mean. It is 1 if `value` is not the mean.
  double chance_of_mean(double value) const;

  double count = 0, nonzero = 0, sum = 0, magnitude = 0, least = HUGE_VAL, most = -HUGE_VAL;
  double squares = 0;  ///< of the distances from the mean
};

/// Whether `value` is `exact`, rounded.
bool shows(double value, double exact);

}  // namespace gradus::detail
