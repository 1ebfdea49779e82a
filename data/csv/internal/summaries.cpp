// A summary gives itself away by a word that its numbers bear out, or by numbers that chance would hardly
// give. Less is no proof: "average" may be a class, Max a person, and 3 follows 1 and 2.
#include <gradus/core/internal/check.h>
#include <gradus/data/csv/internal/summaries.h>
#include <gradus/data/csv/internal/tally.h>
#include <gradus/io/internal/csv/number.h>

#include <algorithm>
#include <array>
#include <functional>

namespace gradus::detail {
namespace {

using Row = CsvSummaries::Row;
using Text = CsvSummaries::Text;
using Tallies = std::vector<Tally>;

constexpr size_t kLastRowsJudged = 12;
constexpr std::string_view kFix = "delete it, or set `refuse_summaries` to false if it is an example";

// The columns of numbers, features and targets alike.
struct Numbers {
  double at(size_t row, size_t column) const {
    return column < features ? inputs[row * features + column]
                             : targets[row * (width - features) + column - features];
  }

  void add_rows(size_t begin, size_t end, Tallies& tallies) const {
    for (size_t row = begin; row < end; ++row)
      for (size_t column = 0; column < width; ++column) tallies[column].add(at(row, column));
  }

  Tallies tally(size_t begin, size_t end) const {
    Tallies tallies(width);
    add_rows(begin, end, tallies);
    return tallies;
  }

  // In how many columns the row's number passes the test.
  size_t count(size_t row, const Tallies& tallies, auto test) const {
    size_t passed = 0;
    for (size_t column = 0; column < width; ++column)
      passed += std::invoke(test, tallies[column], at(row, column)) ? 1 : 0;
    return passed;
  }

  double median_above(size_t row, size_t column) const {
    std::vector<double> values(row);
    for (size_t i = 0; i < row; ++i) values[i] = at(i, column);
    std::ranges::sort(values);
    return (values[(row - 1) / 2] + values[row / 2]) / 2;
  }

  std::span<const float> inputs;
  std::span<const float> targets;
  size_t rows;
  size_t features = inputs.size() / rows;
  size_t width = features + targets.size() / rows;
};

[[noreturn]] void refuse_by_name(const Row& row) {
  fail("row {} has '{:.60}', and so is a summary of other rows; {}", row.number, row.name->spelling, kFix);
}

// No summary has such a label. A number proves nothing, since it may be the mean or the largest label.
bool has_ordinary_label(const Row& row) {
  return row.label != nullptr && row.label->rows > 1 && !row.label->word &&
         !parse_csv_number(row.label->spelling, '.');
}

bool is_plainly_named(const Row& row) { return !row.name->word->is_hint && row.name->rows == 1; }

// Whether the number in that column is what the row's word says of the rows above.
bool bears_out(const Row& row, const Numbers& numbers, size_t column, const Tally& above) {
  const double value = numbers.at(row.index, column);
  if (above.count == 1) return value == above.sum;
  switch (row.name->word->statistic) {
    case Statistic::Total:  // one that has gone stale is still larger than its terms
      return above.has_sum(value) || above.has_mean(value) || (is_plainly_named(row) && value > above.most);
    case Statistic::Mean:
      return above.has_mean(value);
    case Statistic::Median:
      return shows(value, numbers.median_above(row.index, column));
    case Statistic::Spread:
      return above.has_spread(value);
    case Statistic::Least:
      return value == above.least;
    case Statistic::Most:
      return value == above.most;
    case Statistic::Count:
      return value == above.count;
  }
  return false;
}

// A plain name needs one column that varies to bear it out. A hint needs them all.
bool is_told_by_word(const Row& row, const Numbers& numbers, const Tallies& above) {
  if (row.name == nullptr || row.name->rows > 1 || (!is_plainly_named(row) && has_ordinary_label(row)))
    return false;
  size_t agreeing = 0;
  for (size_t column = 0; column < numbers.width; ++column) {
    const Tally& tally = above[column];
    if (!bears_out(row, numbers, column, tally)) continue;
    const bool varies = tally.least < tally.most || numbers.at(row.index, column) != tally.most;
    if (is_plainly_named(row) && varies) return true;
    ++agreeing;
  }
  return agreeing == numbers.width;
}

// It takes a long sum, or two lesser signs, of which a label of its own is one. A column that numbers the
// rows, or holds a ratio, need not agree.
bool is_told_by_numbers(const Row& row, const Numbers& numbers, const Tallies& above) {
  const auto columns_where = [&](auto test) { return numbers.count(row.index, above, test); };
  const size_t others = numbers.width - columns_where(&Tally::has);
  const auto is_long_sum = [](const Tally& tally, double value) {
    return tally.nonzero >= 6 && tally.has_unlikely_sum(value);
  };
  if (columns_where(is_long_sum) > 0) return 2 * others <= numbers.width;
  if (has_ordinary_label(row)) return false;
  const size_t signs = columns_where(&Tally::has_unlikely_sum) + columns_where(&Tally::has_unlikely_mean);
  if (signs >= 2) return others < signs;
  if (others > 0) return false;

  double chance = 1;
  for (size_t column = 0; column < numbers.width; ++column)
    chance *= above[column].chance_of_mean(numbers.at(row.index, column));
  const bool has_decimals = columns_where([](const Tally&, double x) { return x != std::round(x); }) > 0;
  if (row.label == nullptr) return has_decimals && chance < 1e-4;
  return row.label->rows == 1 && (signs == 1 || (has_decimals && chance < 1e-3));
}

// Summaries are expected under the data, so there it takes least to tell one.
void refuse_last_rows(const std::deque<Row>& rows, const Numbers& numbers) {
  Tallies above = numbers.tally(0, rows.front().index);
  const auto may_be_summary = [&](const Row& row) {
    return row.name != nullptr || numbers.count(row.index, above, &Tally::has) == numbers.width;
  };
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    if (row->index > 0 && std::all_of(row + 1, rows.end(), may_be_summary)) {
      if (is_told_by_word(*row, numbers, above)) refuse_by_name(*row);
      GRADUS_CHECK(!is_told_by_numbers(*row, numbers, above),
                   "row {} holds the sums or the means of the rows above; {}", row->number, kFix);
    }
    numbers.add_rows(row->index, row->index + 1, above);
  }
}

// Whether a row that may stand anywhere holds the sums or the means of `group`, as its name says.
bool sums_up(const Row& row, const Numbers& numbers, const Tallies& group) {
  const Statistic statistic = row.name->word->statistic;
  if (statistic != Statistic::Total && statistic != Statistic::Mean) return false;
  const double terms = row.name->rows > 2 ? 1 : 2;  // among several subtotals, one may have a single row
  const size_t agreeing = numbers.count(row.index, group, [&](const Tally& tally, double value) {
    return (statistic == Statistic::Total && tally.nonzero >= terms && tally.has_sum(value)) ||
           tally.has_unlikely_mean(value);
  });
  if (is_plainly_named(row)) return agreeing > 0;
  return !has_ordinary_label(row) && 2 * agreeing >= numbers.width;
}

// A total may sum up the group above or below it, all rows above, or all that have no name. A name is that of
// a class unless most of the rows that have it do so.
void refuse_named_rows(const std::vector<Row>& rows, const Numbers& numbers) {
  if (rows.empty()) return;
  const auto start_of_group = [&](size_t i) { return i > 0 ? rows[i - 1].index + 1 : 0; };
  const auto end_of_group = [&](size_t i) { return i < rows.size() ? rows[i].index : numbers.rows; };
  Tallies unnamed(numbers.width);
  for (size_t i = 0; i <= rows.size(); ++i) numbers.add_rows(start_of_group(i), end_of_group(i), unnamed);

  std::unordered_map<const Text*, size_t> summaries;
  Tallies above = numbers.tally(0, end_of_group(0));
  Tallies group_above = above;
  for (size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    Tallies group_below = numbers.tally(start_of_group(i + 1), end_of_group(i + 1));
    const auto is_summed_up = [&](const Tallies* group) { return sums_up(row, numbers, *group); };
    if (std::ranges::any_of(std::array{&group_above, &group_below, &above, &unnamed}, is_summed_up) &&
        3 * ++summaries[row.name] > 2 * row.name->rows)
      refuse_by_name(row);
    numbers.add_rows(row.index, end_of_group(i + 1), above);
    group_above = std::move(group_below);
  }
}

}  // namespace

CsvSummaries::CsvSummaries(const CsvColumns& columns, const std::vector<std::string>& given_classes)
    : columns_(columns), given_classes_(given_classes) {
  std::vector<bool> is_read(columns.names.size());
  for (const auto* part : {&columns.features, &columns.targets})
    for (const size_t column : *part) is_read[column] = true;
  for (size_t column = 0; column < is_read.size(); ++column)
    if (!is_read[column] && column != columns.label) unread_.push_back(column);
}

void CsvSummaries::pass(const CsvRows& cells) {
  Row row{.index = last_rows_.empty() ? 0 : last_rows_.back().index + 1, .number = cells.number()};
  const auto note = [&](Texts& texts, std::string_view cell) {
    auto& [spelling, text] = *texts.try_emplace(std::string(cell)).first;
    if (text.rows++ == 0) {
      text.spelling = spelling;
      if (given_classes_.find(spelling) < 0) text.word = summary_word_in(spelling);
    }
    if (text.word && (row.name == nullptr || row.name->word->is_hint)) row.name = &text;
    return &text;
  };
  if (columns_.label) row.label = note(labels_, cells.cell(*columns_.label));
  for (const size_t column : unread_)
    if (summary_word_in(cells.cell(column))) note(remarks_, cells.cell(column));

  if (row.name != nullptr) named_rows_.push_back(row);
  if (last_rows_.size() == kLastRowsJudged) last_rows_.pop_front();
  last_rows_.push_back(row);
}

void CsvSummaries::refuse(std::span<const float> inputs, std::span<const float> targets) const {
  const Numbers numbers{.inputs = inputs, .targets = targets, .rows = last_rows_.back().index + 1};
  refuse_last_rows(last_rows_, numbers);
  refuse_named_rows(named_rows_, numbers);
}

}  // namespace gradus::detail
