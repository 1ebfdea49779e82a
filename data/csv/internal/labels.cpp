#include <gradus/core/internal/check.h>
#include <gradus/data/csv/internal/labels.h>
#include <gradus/io/internal/csv/number.h>
#include <gradus/io/internal/text.h>
#include <gradus/ops/creation.h>

#include <algorithm>

namespace gradus::detail {
namespace {

// What pandas, R, Julia, databases, spreadsheets and people write for no value. "Na" and "none" are names.
bool stands_for_missing(const std::string& label) {
  return is_among(normal_form(label), "NA|na|None") ||
         is_among(
             caseless_form(label),
             "|nan|-nan|+nan|nan(ind)|-nan(ind)|nat|<na>|<nan>|n/"
             "a|n.a.|n.a|n\\a|null|(null)|<null>|[null]|\\n|"
             "missing|(missing)|<missing>|undefined|(blank)|(empty)|not available|?|??|???|.|..|...|--|---|"
             "\u2013|\u2014|''|\"\"|#n/a|#n/a n/a|#na|#nv|#null!|#value!|#ref!|#div/0!|#name?|#num!|#error!|"
             "1.#ind|-1.#ind|1.#qnan|-1.#qnan");
}

// Among words these may be classes.
bool stands_for_no_number(const std::string& label) {
  return is_among(caseless_form(label),
                  "na|none|nil|nothing|unknown|unk|unlabeled|unlabelled|blank|empty|nd|n.d.|tbd|inf|-inf");
}

[[noreturn]] void refuse_as_missing(const std::string& place, const std::string& label) {
  fail(
      "{}: '{:.60}' stands for a missing label; fill it in or delete the row, or list it in `classes` if it "
      "is one",
      place, label);
}

}  // namespace

CsvLabels::CsvLabels(const std::vector<std::string>& given, char decimal)
    : is_fixed_(!given.empty()), decimal_(decimal), classes_(given) {}

std::optional<double> CsvLabels::value_of(const std::string& label) const {
  return parse_csv_number(normal_form(label), decimal_);
}

// What "red pear", "Red  Pear" and "red pear." have in common, and "1" and "1.0".
std::string CsvLabels::gist_of(const std::string& label) const {
  if (const auto number = value_of(label)) return fmt::format("{}", *number + 0.0);  // -0 is 0
  std::string gist = caseless_form(label);
  std::ranges::replace_if(
      gist, [](char letter) { return letter == '\t' || letter == '\n' || letter == '\r'; }, ' ');
  gist.erase(gist.find_last_not_of('.') + 1);
  gist.erase(std::unique(gist.begin(), gist.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
             gist.end());
  return gist;
}

int64_t CsvLabels::class_of(const std::string& label, const std::string& place) {
  const int64_t known = classes_.find(label);
  if (known >= 0) return is_fixed_ ? known : classes_.add(label);
  if (stands_for_missing(label)) refuse_as_missing(place, label);
  GRADUS_CHECK(!is_fixed_, "{}: '{:.60}' is none of the given classes", place, label);
  const std::string& first = spellings_.try_emplace(gist_of(label), label).first->second;
  GRADUS_CHECK(first == label,
               "{}: '{:.60}' may be the class '{:.60}'; spell them alike, or list both in `classes`", place,
               label, first);
  places_.push_back(place);
  return classes_.add(label);
}

void CsvLabels::read(const CsvColumns& columns, const CsvRows& row) {
  const auto [entry, is_new] = numbers_.try_emplace(std::string(columns.filled_cell(row, *columns.label)));
  if (is_new) entry->second = class_of(entry->first, columns.place(row, *columns.label));
  rows_.push_back(entry->second);
}

void CsvLabels::refuse_missing() const {
  if (is_fixed_) return;
  const std::vector<std::string>& names = classes_.names();
  const auto is_number = [&](const std::string& name) { return value_of(name).has_value(); };
  const bool are_numbers =
      std::ranges::any_of(names, is_number) && std::ranges::all_of(names, [&](const std::string& name) {
        return is_number(name) || stands_for_no_number(name);
      });
  const bool has_plus = classes_.find("+") >= 0;
  for (size_t number = 0; number < names.size(); ++number)
    if ((are_numbers && !is_number(names[number])) ||
        (!has_plus && is_among(normal_form(names[number]), "-|\u2212")))
      refuse_as_missing(places_[number], names[number]);
}

// By value if all are numbers, so that 10 comes after 9.
std::vector<std::string> CsvLabels::sorted_classes() const {
  std::vector<std::string> names = classes_.sorted();
  std::map<double, std::string> by_value;
  for (const std::string& name : names)
    if (const auto value = value_of(name)) by_value[*value] = name;
  if (by_value.size() == names.size())
    std::ranges::transform(by_value, names.begin(), [](const auto& entry) { return entry.second; });
  return names;
}

void CsvLabels::finish(data::CsvDataset& table) && {
  table.classes = is_fixed_ ? classes_.names() : sorted_classes();
  std::vector<int64_t> ranks(table.classes.size());
  for (size_t rank = 0; rank < ranks.size(); ++rank)
    ranks[static_cast<size_t>(classes_.find(table.classes[rank]))] = static_cast<int64_t>(rank);
  for (int64_t& number : rows_) number = ranks[static_cast<size_t>(number)];
  table.targets = tensor(rows_);
}

}  // namespace gradus::detail
