#pragma once

#include <gradus/data/csv/internal/columns.h>
#include <gradus/data/csv/internal/summary_words.h>
#include <gradus/data/internal/class_names.h>

#include <deque>
#include <span>
#include <unordered_map>

namespace gradus::detail {

/// Finds the rows of totals, means and the like that people put in a table.
class CsvSummaries {
 public:
  /// A label among the given classes is never taken for the name of a summary.
  CsvSummaries(const CsvColumns& columns, const std::vector<std::string>& given_classes);

  /// Is shown each row of data in turn.
  void pass(const CsvRows& cells);
  /// Throws if a row sums up others. It takes the numbers of all rows, row by row.
  void refuse(std::span<const float> inputs, std::span<const float> targets) const;

  /// A label, or a text with a word of note in a column that is not read.
  struct Text {
    std::string_view spelling;
    std::optional<SummaryWord> word;
    size_t rows = 0;  ///< that have it
  };
  struct Row {
    size_t index;
    int64_t number;
    const Text* label = nullptr;
    const Text* name = nullptr;  ///< its most telling text with a word
  };

 private:
  using Texts = std::unordered_map<std::string, Text>;

  const CsvColumns& columns_;
  ClassNames given_classes_;
  std::vector<size_t> unread_;
  Texts labels_;
  Texts remarks_;
  std::vector<Row> named_rows_;
  std::deque<Row> last_rows_;
};

}  // namespace gradus::detail
