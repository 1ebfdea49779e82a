#pragma once

#include <gradus/data/csv/internal/columns.h>
#include <gradus/data/internal/class_names.h>

#include <deque>
#include <span>

namespace gradus::detail {

/// Finds the rows of totals, means and the like that people put under a table.
class CsvSummaries {
 public:
  /// A label among the given classes is never taken for the name of a summary.
  CsvSummaries(const CsvColumns& columns, const std::vector<std::string>& given_classes);

  /// Is shown each row of data in turn.
  void pass(const CsvRows& row);
  /// Throws if the last rows sum up the others. It takes the numbers of all rows, row by row.
  void refuse(std::span<const float> inputs, std::span<const float> targets) const;

 private:
  const CsvColumns& columns_;
  ClassNames given_classes_;
  std::deque<CsvRows> bookmarks_;  // before each of the last rows, and after the very last
};

}  // namespace gradus::detail
