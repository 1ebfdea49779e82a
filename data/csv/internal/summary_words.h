// The words by which people name a row of totals, means and the like.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace gradus::detail {

/// What a summary holds. A `Total` is a sum, or in a pivot table a mean.
enum class Statistic : uint8_t { Total, Mean, Median, Spread, Least, Most, Count };

struct SummaryWord {
  Statistic statistic;
  bool is_hint;  ///< it is also a name, as "Max" is, or only part of the text, as in "Total Recall"
};

std::optional<SummaryWord> summary_word_in(std::string_view cell);

}  // namespace gradus::detail
