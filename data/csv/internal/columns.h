// Finds a table's header, and in it the columns that the options name.
#pragma once

#include <gradus/data/csv/csv.h>
#include <gradus/io/internal/csv/rows.h>

namespace gradus::detail {

struct CsvColumns {
  CsvRows rows;  ///< stands just before the first row of data
  std::vector<std::string> names;
  std::vector<size_t> features{};
  std::vector<size_t> targets{};
  std::optional<size_t> label{};
  std::vector<size_t> unnamed{};  ///< columns that would be features, and so must be empty

  /// "row 7, column C ('age')".
  std::string place(const CsvRows& row, size_t column) const;
  /// Throws if the cell is empty.
  std::string_view filled_cell(const CsvRows& row, size_t column) const;
};

CsvColumns find_columns(std::string_view text, const data::CsvOptions& options);

}  // namespace gradus::detail
