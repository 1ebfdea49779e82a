// Users' text in what we print.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace gradus::detail {

/// `text` as one line of valid UTF-8: control characters and stray bytes become escapes such as \n.
std::string printable(std::string_view text);

/// 1234567 as "1,234,567".
std::string with_commas(int64_t number);

using TableRow = std::vector<std::string>;

/// Lines of aligned, printable cells. The first `text_columns` stand to the left and the others to
/// the right. An empty row is a rule.
std::string format_table(std::vector<TableRow> rows, size_t text_columns);

}  // namespace gradus::detail
