#include <gradus/io/internal/csv/number.h>
#include <gradus/io/internal/text.h>

#include <charconv>
#include <string>

namespace gradus::detail {
namespace {

bool skip_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes)
    if (text.starts_with(prefix)) {
      text.remove_prefix(prefix.size());
      return true;
    }
  return false;
}

bool skip_space(std::string_view& text) { return skip_any(text, {" ", "\u00a0", "\u202f"}); }

size_t move_digits(std::string_view& from, std::string& to) {
  size_t count = 0;
  while (count < from.size() && from[count] >= '0' && from[count] <= '9') to += from[count++];
  from.remove_prefix(count);
  return count;
}

// Moves the whole part, without the marks between its groups of three digits.
void move_whole_part(std::string_view& from, std::string& to, char decimal) {
  const size_t leading = move_digits(from, to);
  if (leading == 0 || leading > 3 || to.front() == '0') return;
  while (true) {
    std::string_view rest = from;
    std::string group;
    const bool has_mark = skip_space(rest) || skip_any(rest, {decimal == '.' ? "," : ".", "'", "\u2019"});
    if (!has_mark || move_digits(rest, group) != 3) return;
    from = rest;
    to += group;
  }
}

}  // namespace

std::optional<double> parse_csv_number(std::string_view cell, char decimal) {
  if (same_but_for_case(cell, "true")) return 1;
  if (same_but_for_case(cell, "false")) return 0;

  const bool is_negative = !skip_any(cell, {"+"}) && skip_any(cell, {"-", "\u2212"});
  std::string plain;
  move_whole_part(cell, plain, decimal);
  if (skip_any(cell, {{&decimal, 1}})) move_digits(cell, plain += '.');
  if (skip_any(cell, {"e", "E"})) {
    plain += !skip_any(cell, {"+"}) && skip_any(cell, {"-"}) ? "e-" : "e";
    move_digits(cell, plain);
  }
  skip_space(cell);
  const double scale = skip_any(cell, {"%"}) ? 100 : 1;

  double value = 0;
  const char* const end = plain.data() + plain.size();
  const auto [parsed, error] = std::from_chars(plain.data(), end, value);
  if (!cell.empty() || error != std::errc{} || parsed != end) return std::nullopt;
  return (is_negative ? -value : value) / scale;
}

}  // namespace gradus::detail
