#include <gradus/data/csv/internal/columns.h>
#include <gradus/data/csv/internal/labels.h>
#include <gradus/data/csv/internal/summaries.h>
#include <gradus/io/internal/csv/number.h>
#include <gradus/io/internal/file.h>
#include <gradus/ops/creation.h>

#include <cfloat>
#include <cmath>

namespace gradus::data {
namespace {

using detail::CsvColumns;
using detail::CsvRows;
using detail::parse_csv_number;

void check_options(const CsvOptions& options) {
  GRADUS_CHECK(options.label.empty() || options.targets.empty(), "set `label` or `targets`, not both");
  GRADUS_CHECK(options.classes.empty() || !options.label.empty(), "`classes` needs a `label`");
  GRADUS_CHECK(options.decimal.value_or('.') == '.' || options.decimal == ',',
               "the decimal mark is '{}', not '.' or ','", *options.decimal);
  GRADUS_CHECK(std::string_view("\" \r\n").find(options.delimiter.value_or(',')) == std::string_view::npos,
               "the delimiter cannot be a quote, a space or a line break");
}

// The first number that can be read in one way only decides. "1.234" and "1,234" can be read in both.
char find_decimal_mark(const CsvColumns& columns) {
  std::string doubt;
  for (CsvRows row = columns.rows; row.next();)
    for (const auto* part : {&columns.features, &columns.targets})
      for (const size_t column : *part) {
        const std::string_view cell = row.cell(column);
        if (cell.find_first_of(".,") == std::string_view::npos) continue;
        const auto with_point = parse_csv_number(cell, '.');
        const auto with_comma = parse_csv_number(cell, ',');
        if (!with_point && with_comma) return ',';
        // Where commas part the cells, a point is the decimal mark.
        if (!with_comma || (row.delimiter() == ',' && cell.find(',') == std::string_view::npos)) return '.';
        if (doubt.empty())
          doubt = fmt::format("{}: '{}' may be {} or {}", columns.place(row, column), cell, *with_point,
                              *with_comma);
      }
  GRADUS_CHECK(doubt.empty(), "{}; set the option `decimal` to '.' or ','", doubt);
  return '.';
}

void check_row(const CsvColumns& columns, const CsvRows& row) {
  GRADUS_CHECK(!row.has_stray_quote(), "row {} has a quote that does not close its cell", row.number());
  GRADUS_CHECK(row.cells().size() <= columns.names.size(),
               "row {} has {} cells, but the header has {}; a cell that holds '{}' needs quotes",
               row.number(), row.cells().size(), columns.names.size(), row.delimiter());
  for (const size_t column : columns.unnamed)
    GRADUS_CHECK(row.cell(column).empty(), "{}: the column has no name; give it one, or set `features`",
                 columns.place(row, column));
}

float read_number(const CsvColumns& columns, const CsvRows& row, size_t column, char decimal) {
  const std::string_view cell = columns.filled_cell(row, column);
  const std::optional<double> value = parse_csv_number(cell, decimal);
  GRADUS_CHECK(value, "{}: '{:.60}' is not a number{}", columns.place(row, column), cell,
               parse_csv_number(cell, decimal == '.' ? ',' : '.')
                   ? fmt::format(" with this file's decimal mark '{}'", decimal)
                   : "; correct it, or name other columns in the options");
  GRADUS_CHECK(std::abs(*value) <= FLT_MAX, "{}: {} is too large for float32", columns.place(row, column),
               *value);
  return static_cast<float>(*value);
}

void read_table(const std::string& path, const CsvOptions& options, CsvDataset& table) {
  check_options(options);
  const std::string text = detail::read_csv_text(path);
  const CsvColumns columns = detail::find_columns(text, options);
  const char decimal = options.decimal ? *options.decimal : find_decimal_mark(columns);

  std::vector<float> inputs;
  std::vector<float> targets;
  detail::CsvLabels labels(options.classes, decimal);
  detail::CsvSummaries summaries(columns, options.classes);
  for (CsvRows row = columns.rows; row.next();) {
    check_row(columns, row);
    for (const size_t column : columns.features) inputs.push_back(read_number(columns, row, column, decimal));
    for (const size_t column : columns.targets) targets.push_back(read_number(columns, row, column, decimal));
    if (columns.label) labels.read(columns, row);
    if (options.refuse_summaries) summaries.pass(row);
  }
  GRADUS_CHECK(!inputs.empty(), "it has no rows below its header");
  if (options.refuse_summaries) summaries.refuse(inputs, targets);
  labels.refuse_missing();

  for (const size_t column : columns.features) table.features.push_back(columns.names[column]);
  table.inputs = tensor(inputs).view({-1, columns.features.size()});
  if (!targets.empty()) table.targets = tensor(targets).view({-1, columns.targets.size()});
  if (!columns.label) return;
  std::move(labels).finish(table);
}

}  // namespace

CsvDataset::CsvDataset(const std::string& path, const CsvOptions& options) : TensorDataset(empty({0}), {}) {
  detail::naming_file("CsvDataset", path, [&] { read_table(path, options, *this); });
}

}  // namespace gradus::data
