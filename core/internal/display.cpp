#include <gradus/core/internal/display.h>

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

namespace gradus::detail {
namespace {

// The columns that `text` takes on a terminal, as told by how much fmt pads it.
size_t width_of(const std::string& text) {
  return 2 * text.size() - fmt::formatted_size("{:{}}", text, text.size());
}

}  // namespace

std::string printable(std::string_view text) {
  // fmt also escapes quotes and backslashes, which can stay as they were.
  const std::string quoted = fmt::format("{:?}", text);
  std::string plain;
  for (size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    plain += quoted[i];
  }
  return plain;
}

std::string with_commas(int64_t number) { return fmt::to_string(fmt::group_digits(number)); }

std::string format_table(std::vector<TableRow> rows, size_t text_columns) {
  constexpr size_t kGap = 2;
  std::vector<size_t> widths;
  for (TableRow& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = printable(row[i]);
      widths[i] = std::max(widths[i], width_of(row[i]) + (i > 0 ? kGap : 0));
    }
  }
  std::string table;
  for (const TableRow& row : rows) {
    if (row.empty()) table.append(std::accumulate(widths.begin(), widths.end(), size_t{0}), '-');
    for (size_t i = 0; i < row.size(); ++i) {
      const size_t spare = widths[i] - width_of(row[i]);
      const size_t before = i >= text_columns ? spare : i > 0 ? kGap : 0;
      table.append(before, ' ').append(row[i]).append(spare - before, ' ');
    }
    table.erase(table.find_last_not_of(' ') + 1) += '\n';
  }
  return table;
}

}  // namespace gradus::detail
