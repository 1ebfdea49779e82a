#include <gradus/core/internal/check.h>
#include <gradus/data/csv/internal/columns.h>
#include <gradus/io/internal/text.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <unordered_map>

namespace gradus::detail {
namespace {

using Names = std::vector<std::string>;

constexpr int kRowsSearched = 100;

std::string letters_of(size_t column) {
  return (column < 26 ? "" : letters_of(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

// The columns by their caseless names. A table may have tens of thousands, and all may be looked up.
using NameIndex = std::unordered_map<std::string, std::vector<size_t>>;

NameIndex index_of(const Names& header) {
  NameIndex index;
  for (size_t column = 0; column < header.size(); ++column)
    index[caseless_form(header[column])].push_back(column);
  return index;
}

// An exact match is preferred to one in another case or encoding.
std::vector<size_t> columns_named(const Names& header, const NameIndex& index, const std::string& name) {
  const auto close = index.find(caseless_form(name));
  if (close == index.end()) return {};
  std::vector<size_t> exact = close->second;
  std::erase_if(exact, [&](size_t column) { return header[column] != name; });
  return exact.empty() ? close->second : exact;
}

size_t column_named(const Names& header, const NameIndex& index, const std::string& name) {
  const std::vector<size_t> columns = columns_named(header, index, name);
  GRADUS_CHECK(!columns.empty(), "it has no column '{}', only '{:.300}'", name,
               fmt::format("{}", fmt::join(header, "', '")));
  GRADUS_CHECK(columns.size() == 1, "columns {} and {} are both named '{}'", letters_of(columns[0]),
               letters_of(columns[1]), name);
  return columns.front();
}

// The header is the row with the most of the wanted names, under any delimiter. A title may be one of
// those names too, but it is a single cell. With no such row, the widest serves for the message.
CsvRows find_header(std::string_view text, std::string_view delimiters, Names wanted) {
  for (std::string& name : wanted) name = caseless_form(name);
  const auto merit = [&](const CsvRows& row) {
    const NameIndex index = index_of(row.cells());
    const auto found =
        std::ranges::count_if(wanted, [&](const std::string& name) { return index.contains(name); });
    return std::tuple(found, found > 0 ? std::min<size_t>(row.cells().size(), 2) : row.cells().size(),
                      -row.number(), row.cells().size());
  };
  std::optional<CsvRows> best;
  decltype(merit(*best)) best_merit;
  for (const char delimiter : delimiters) {
    CsvRows row(text, delimiter);
    for (int i = 0; i < kRowsSearched && row.next(); ++i) {
      const auto row_merit = merit(row);
      if (best && row_merit <= best_merit) continue;
      best = row;
      best_merit = row_merit;
    }
  }
  GRADUS_CHECK(best, "it is empty");
  return *best;
}

CsvRows find_headerless_start(std::string_view text, std::string_view delimiters, size_t width) {
  for (const char delimiter : delimiters)
    if (CsvRows first(text, delimiter); first.next() && first.cells().size() == width)
      return {text, delimiter};
  fail("its first row does not have the {} cells that the option `header` names", width);
}

CsvColumns find_table(std::string_view text, const data::CsvOptions& options) {
  Names wanted = options.features;
  wanted.insert(wanted.end(), options.targets.begin(), options.targets.end());
  if (!options.label.empty()) wanted.push_back(options.label);
  GRADUS_CHECK(!wanted.empty(), "the options name no column; set `label`, `targets` or `features`");

  const std::string delimiters =
      options.delimiter ? std::string(1, *options.delimiter) : "\t;|,";  // a comma may be decimal
  if (!options.header.empty())
    return {find_headerless_start(text, delimiters, options.header.size()), options.header};
  const CsvRows header = find_header(text, delimiters, wanted);
  GRADUS_CHECK(!header.has_stray_quote(), "row {} has a quote that does not close its cell", header.number());
  return {header, header.cells()};
}

void take_the_rest_as_features(CsvColumns& columns) {
  for (size_t column = 0; column < columns.names.size(); ++column) {
    if (column == columns.label || std::ranges::count(columns.targets, column) > 0) continue;
    if (!columns.names[column].empty()) {
      columns.features.push_back(column);
    } else if (column > 0) {  // a first column without a name numbers the rows, as pandas and R write it
      columns.unnamed.push_back(column);
    }
  }
  GRADUS_CHECK(!columns.features.empty(), "it has no column left for the features");
}

}  // namespace

std::string CsvColumns::place(const CsvRows& row, size_t column) const {
  const bool has_name = column < names.size() && !names[column].empty();
  return fmt::format("row {}, column {}{}", row.number(), letters_of(column),
                     has_name ? fmt::format(" ('{:.60}')", names[column]) : "");
}

std::string_view CsvColumns::filled_cell(const CsvRows& row, size_t column) const {
  GRADUS_CHECK(!row.cell(column).empty(), "{}: the cell is empty", place(row, column));
  return row.cell(column);
}

CsvColumns find_columns(std::string_view text, const data::CsvOptions& options) {
  CsvColumns columns = find_table(text, options);
  const NameIndex index = index_of(columns.names);
  const auto named = [&](const std::string& name) { return column_named(columns.names, index, name); };
  if (!options.label.empty()) columns.label = named(options.label);
  for (const std::string& name : options.targets) columns.targets.push_back(named(name));
  for (const std::string& name : options.features) columns.features.push_back(named(name));
  if (options.features.empty()) take_the_rest_as_features(columns);
  return columns;
}

}  // namespace gradus::detail
