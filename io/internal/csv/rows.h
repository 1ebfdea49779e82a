// Cuts CSV text into rows and cells.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gradus::detail {

/// The text of a UTF-8 file, without a byte-order mark. Throws for any other file.
std::string read_csv_text(const std::string& path);

/// A position in CSV text. A copy reads on from the same row.
class CsvRows {
 public:
  CsvRows(std::string_view text, char delimiter) : rest_(text), delimiter_(delimiter) {}

  /// Moves to the next row that is not blank. Returns false at the end.
  bool next();

  char delimiter() const { return delimiter_; }
  /// The row's number as a spreadsheet shows it.
  int64_t number() const { return number_; }
  /// Its cells up to the last that is not empty, without their quotes and the spaces around them.
  const std::vector<std::string>& cells() const { return cells_; }
  /// The same for any column.
  std::string_view cell(size_t column) const {
    return column < cells_.size() ? cells_[column] : std::string_view();
  }
  /// Whether a quoted cell never ends, or goes on after its closing quote.
  bool has_stray_quote() const { return has_stray_quote_; }

 private:
  void read_row();
  std::string read_cell();
  std::string read_quoted();
  bool skip(std::string_view text);

  std::string_view rest_;
  char delimiter_;
  int64_t number_ = 0;
  std::vector<std::string> cells_;
  bool has_stray_quote_ = false;
};

}  // namespace gradus::detail
