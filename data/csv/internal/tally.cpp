#include <gradus/data/csv/internal/tally.h>

#include <algorithm>
#include <cfloat>

namespace gradus::detail {
namespace {

// How far a number may have moved when it was rounded to the decimals that it shows.
double rounding_of(double value) {
  double unit = 1;
  while (unit > 1e-9 && std::abs(std::remainder(value, unit)) > FLT_EPSILON * std::abs(value)) unit /= 10;
  return unit / 2;
}

}  // namespace

bool shows(double value, double exact) {
  return std::abs(value - exact) <= rounding_of(value) + 4 * FLT_EPSILON * std::abs(exact);
}

void Tally::add(double value) {
  if (count > 0) squares += (value * count - sum) * (value * count - sum) / (count * (count + 1));
  ++count;
  nonzero += value != 0 ? 1 : 0;
  sum += value;
  magnitude += std::abs(value);
  least = std::min(least, value);
  most = std::max(most, value);
}

// The terms of a sum with decimals may have been rounded too.
bool Tally::has_sum(double value) const {
  const double rounding = rounding_of(value);
  return count > 0 && std::abs(value - sum) <=
                          (rounding < 0.5 ? rounding * std::sqrt(count) : rounding) + FLT_EPSILON * magnitude;
}

bool Tally::has_mean(double value) const {
  return count > 0 && std::abs(value - sum / count) <= rounding_of(value) + FLT_EPSILON * magnitude / count;
}

bool Tally::has_spread(double value) const {
  const auto with_variance = [&](double variance) {
    return shows(value, variance) || shows(value, std::sqrt(variance)) ||
           shows(value, std::sqrt(variance / count));
  };
  return count > 1 && (with_variance(squares / count) || with_variance(squares / (count - 1)));
}

double Tally::chance_of_mean(double value) const {
  if (count < 3 || least == most || !has_mean(value)) return 1;
  return std::min(1.0, 2 * rounding_of(value) / (most - least));
}

}  // namespace gradus::detail
