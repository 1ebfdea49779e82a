#pragma once

#include <gradus/data/csv/internal/columns.h>
#include <gradus/data/internal/class_names.h>

#include <map>
#include <optional>
#include <unordered_map>

namespace gradus::detail {

/// Turns a column of labels into the numbers of their classes.
class CsvLabels {
 public:
  /// If any classes are given, there may be no others.
  CsvLabels(const std::vector<std::string>& given, char decimal);

  void read(const CsvColumns& columns, const CsvRows& row);
  /// Throws for a label that only the other classes show to be missing, such as "none" among numbers.
  void refuse_missing() const;
  /// Sets the table's classes and targets.
  void finish(data::CsvDataset& table) &&;

 private:
  int64_t class_of(const std::string& label, const std::string& place);
  std::optional<double> value_of(const std::string& label) const;
  std::string gist_of(const std::string& label) const;
  std::vector<std::string> sorted_classes() const;

  bool is_fixed_;
  char decimal_;
  ClassNames classes_;
  std::vector<std::string> places_;                   // where each class first stands
  std::map<std::string, std::string> spellings_;      // by their gist
  std::unordered_map<std::string, int64_t> numbers_;  // of each cell's text, which is judged only once
  std::vector<int64_t> rows_;
};

}  // namespace gradus::detail
