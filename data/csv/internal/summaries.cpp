// A summary gives itself away by a word, by its numbers, or by both. Neither is proof: "average" may be a
// class, and 3 follows 1 and 2. So a word counts only if no row above has it, and numbers only if chance
// would hardly give them.
#include <gradus/core/internal/check.h>
#include <gradus/data/csv/internal/summaries.h>
#include <gradus/io/internal/text.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace gradus::detail {
namespace {

constexpr size_t kLastRowsJudged = 12;

constexpr std::string_view kSummaryNames =
    "total|totals|grand total|subtotal|sub total|sum|sums|summary|mean|means|average|averages|avg|median|std|"
    "stdev|stddev|std dev|standard "
    "deviation|variance|minimum|maximum|count|gesamt|insgesamt|summe|gesamtsumme|"
    "gesamtergebnis|mittelwert|durchschnitt|somme|moyenne|total général|total "
    "general|totale|totaal|suma|soma|summa|"
    "promedio|média|gemiddelde|razem|toplam|итого|всего|сумма|среднее|合計|総計|平均|合计|总计|합계|평균|∑";

// These are also names of people, places and kinds.
constexpr std::string_view kSummaryHints = "min|max|all|overall|result|sd|var|media|25%|50%|75%";

enum class Wording : uint8_t { Plain, Hints, Names };

// "Total (kg):" names a summary. "Total Recall" only hints at one.
Wording wording_of(std::string_view cell) {
  std::vector<std::string> words{""};
  size_t named_by = SIZE_MAX;  // the words before any remark
  for (const char letter : caseless_form(cell)) {
    if (std::string_view(" .,:;=()[]*_-/").find(letter) == std::string_view::npos) {
      words.back() += letter;
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
    if (words.size() > 1 && (letter == ':' || letter == '(' || letter == '['))
      named_by = std::min(named_by, words.size() - 1);
  }
  std::erase(words, "");
  std::string name;
  for (size_t i = 0; i < std::min(named_by, words.size()); ++i) name += (i > 0 ? " " : "") + words[i];
  if (is_among(name, kSummaryNames)) return Wording::Names;
  const auto hints = [](const std::string& word) {
    return is_among(word, kSummaryNames) || is_among(word, kSummaryHints);
  };
  return std::ranges::any_of(words, hints) ? Wording::Hints : Wording::Plain;
}

// How far a number may have moved when it was rounded to the decimals that it shows.
double rounding_of(double value) {
  double unit = 1;
  while (unit > 1e-9 && std::abs(std::remainder(value, unit)) > FLT_EPSILON * std::abs(value)) unit /= 10;
  return unit / 2;
}

// Some rows of one column.
struct Statistics {
  void add(double value) {
    ++count;
    nonzero += value != 0 ? 1 : 0;
    sum += value;
    magnitude += std::abs(value);
    least = std::min(least, value);
    most = std::max(most, value);
  }

  // The terms of a sum with decimals may have been rounded too.
  bool has_sum(double value) const {
    const double rounding = rounding_of(value);
    return std::abs(value - sum) <=
           (rounding < 0.5 ? rounding * std::sqrt(count) : rounding) + FLT_EPSILON * magnitude;
  }
  bool has_mean(double value) const {
    return std::abs(value - sum / count) <= rounding_of(value) + FLT_EPSILON * magnitude / count;
  }
  bool has(double value) const {
    return has_sum(value) || has_mean(value) || value == least || value == most;
  }

  bool has_unlikely_sum(double value) const {
    return nonzero >= 3 && (value > most || value < least) && has_sum(value);
  }
  bool has_unlikely_long_sum(double value) const { return nonzero >= 6 && has_unlikely_sum(value); }
  bool has_unlikely_mean(double value) const {
    return count >= 3 && value != std::round(value) && has_mean(value) &&
           std::abs(value - sum / count) < (most - least) / 1000;
  }

  double count = 0, nonzero = 0, sum = 0, magnitude = 0, least = HUGE_VAL, most = -HUGE_VAL;
};

// The columns of numbers, features and targets alike.
struct Numbers {
  size_t width() const { return (inputs.size() + targets.size()) / rows; }

  double at(size_t row, size_t column) const {
    const size_t features = inputs.size() / rows;
    return column < features ? inputs[row * features + column]
                             : targets[row * (width() - features) + column - features];
  }

  void add_rows(size_t begin, size_t end, std::vector<Statistics>& statistics) const {
    for (size_t row = begin; row < end; ++row)
      for (size_t column = 0; column < statistics.size(); ++column) statistics[column].add(at(row, column));
  }

  // In how many columns the row's number passes the test.
  size_t count(size_t row, const std::vector<Statistics>& statistics,
               bool (Statistics::*test)(double) const) const {
    size_t passed = 0;
    for (size_t column = 0; column < statistics.size(); ++column)
      passed += (statistics[column].*test)(at(row, column)) ? 1 : 0;
    return passed;
  }

  std::span<const float> inputs;
  std::span<const float> targets;
  size_t rows;
};

// One of the last rows, with its most telling cell of text. That is its label if none has a word of note.
struct Suspect {
  size_t index;
  int64_t number;
  Wording wording = Wording::Plain;
  std::optional<size_t> column{};
  std::string text{};
};

Suspect suspect_of(const CsvRows& row, size_t index, const CsvColumns& columns,
                   const ClassNames& given_classes) {
  std::vector<bool> is_number(columns.names.size());
  for (const auto* part : {&columns.features, &columns.targets})
    for (const size_t column : *part) is_number[column] = true;
  Suspect suspect{.index = index, .number = row.number()};
  for (size_t column = 0; column < row.cells().size(); ++column) {
    const std::string& cell = row.cells()[column];
    if (is_number[column] || (column == columns.label && given_classes.find(cell) >= 0)) continue;
    const Wording wording = wording_of(cell);
    if (wording > suspect.wording || (suspect.wording == Wording::Plain && column == columns.label))
      suspect = {index, row.number(), wording, column, cell};
  }
  return suspect;
}

// The first row below the last one above the suspect that has its text. It is 0 if the text is new.
size_t start_of_group(const Suspect& suspect, CsvRows row) {
  size_t start = 0;
  for (size_t index = 0; index < suspect.index && row.next(); ++index)
    if (same_but_for_case(row.cell(*suspect.column), suspect.text)) start = index + 1;
  return start;
}

bool is_told_by_word(const Suspect& suspect, const CsvRows& rows, const Numbers& numbers,
                     const std::vector<Statistics>& above) {
  if (suspect.wording == Wording::Plain) return false;
  const size_t start = start_of_group(suspect, rows);
  if (start == 0 && suspect.wording == Wording::Names && suspect.index >= 2) return true;
  if (start == 0) {  // a single row above is repeated by its summary
    const auto test = suspect.index >= 2 ? &Statistics::has : &Statistics::has_sum;
    return numbers.count(suspect.index, above, test) == numbers.width();
  }
  std::vector<Statistics> group(numbers.width());  // the last of several subtotals
  numbers.add_rows(start, suspect.index, group);
  return suspect.index - start >= 2 &&
         numbers.count(suspect.index, group, &Statistics::has_sum) == numbers.width();
}

// It takes a long sum, or two lesser signs. A column that numbers the rows, or holds a ratio, need not agree.
bool is_told_by_numbers(const Suspect& suspect, const CsvRows& rows, const Numbers& numbers,
                        const std::vector<Statistics>& above) {
  const auto columns_where = [&](auto test) { return numbers.count(suspect.index, above, test); };
  const size_t others = numbers.width() - columns_where(&Statistics::has);
  if (columns_where(&Statistics::has_unlikely_long_sum) > 0) return 2 * others <= numbers.width();
  const size_t signs =
      columns_where(&Statistics::has_unlikely_sum) + columns_where(&Statistics::has_unlikely_mean);
  if (signs >= 2) return others < signs;
  return signs == 1 && others == 0 && suspect.column &&
         start_of_group(suspect, rows) == 0;  // a label of its own
}

}  // namespace

CsvSummaries::CsvSummaries(const CsvColumns& columns, const std::vector<std::string>& given_classes)
    : columns_(columns), given_classes_(given_classes), bookmarks_{columns.rows.bookmark()} {}

void CsvSummaries::pass(const CsvRows& row) {
  if (bookmarks_.size() > kLastRowsJudged) bookmarks_.pop_front();
  bookmarks_.push_back(row.bookmark());
}

void CsvSummaries::refuse(std::span<const float> inputs, std::span<const float> targets) const {
  const Numbers numbers{inputs, targets, inputs.size() / columns_.features.size()};
  std::vector<Suspect> suspects;
  size_t index = numbers.rows - (bookmarks_.size() - 1);
  for (CsvRows row = bookmarks_.front(); row.next();)
    suspects.push_back(suspect_of(row, index++, columns_, given_classes_));

  std::vector<Statistics> above(numbers.width());
  numbers.add_rows(0, suspects.front().index, above);
  const auto may_be_summary = [&](const Suspect& suspect) {
    return suspect.wording != Wording::Plain ||
           numbers.count(suspect.index, above, &Statistics::has) == numbers.width();
  };
  for (auto suspect = suspects.begin(); suspect != suspects.end(); ++suspect) {
    if (suspect->index > 0 && std::all_of(suspect + 1, suspects.end(), may_be_summary)) {
      constexpr std::string_view kFix = "delete it, or set `refuse_summaries` to false if it is an example";
      GRADUS_CHECK(!is_told_by_word(*suspect, columns_.rows, numbers, above),
                   "row {} has '{:.60}', and so is a summary of the rows above; {}", suspect->number,
                   suspect->text, kFix);
      GRADUS_CHECK(!is_told_by_numbers(*suspect, columns_.rows, numbers, above),
                   "row {} holds the sums or the means of the rows above; {}", suspect->number, kFix);
    }
    numbers.add_rows(suspect->index, suspect->index + 1, above);
  }
}

}  // namespace gradus::detail
