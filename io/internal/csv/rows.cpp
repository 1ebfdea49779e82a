#include <gradus/io/internal/csv/rows.h>
#include <gradus/io/internal/file.h>
#include <gradus/io/internal/signature.h>

#include <algorithm>
#include <locale>

namespace gradus::detail {
namespace {

size_t valid_utf8_length(const std::string& text) {
  const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const auto* const bytes = reinterpret_cast<const char8_t*>(text.data());
  std::mbstate_t state{};
  size_t length = 0;  // in pieces, because each count is an int
  while (const int piece = utf8.length(state, bytes + length, bytes + text.size(), 1 << 20))
    length += static_cast<size_t>(piece);
  return length;
}

std::string_view trimmed(std::string_view text) {
  for (size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\r", "\n", "\u00a0"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

}  // namespace

std::string read_csv_text(const std::string& path) {
  GRADUS_CHECK(signature_of(path) != Signature::Zip,
               "it is a workbook or another zip archive; save the table as \"CSV UTF-8\"");
  std::string text = read_whole_file(path);
  const size_t length = std::min(valid_utf8_length(text), text.find('\0'));
  GRADUS_CHECK(length == text.size(),
               "its encoding is not UTF-8: line {} has the byte {:#04x}; save it as \"CSV UTF-8\"",
               1 + std::ranges::count(text.substr(0, length), '\n'), static_cast<uint8_t>(text[length]));
  if (text.starts_with("\ufeff")) text.erase(0, 3);
  return text;
}

bool CsvRows::next() {
  while (!rest_.empty()) {
    read_row();
    if (!cells_.empty() || has_stray_quote_) return true;
  }
  return false;
}

void CsvRows::read_row() {
  ++number_;
  cells_.clear();
  has_stray_quote_ = false;
  do {
    cells_.push_back(read_cell());
  } while (skip({&delimiter_, 1}));
  skip("\r");
  skip("\n");
  while (!cells_.empty() && cells_.back().empty()) cells_.pop_back();
}

std::string CsvRows::read_cell() {
  while (skip(" ")) continue;
  const bool is_quoted = skip("\"");
  const std::string quoted = is_quoted ? read_quoted() : "";
  const auto* const end =
      std::ranges::find_if(rest_, [&](char c) { return c == delimiter_ || c == '\n' || c == '\r'; });
  const std::string_view bare = trimmed({rest_.begin(), end});
  rest_ = {end, rest_.end()};
  if (is_quoted && !bare.empty()) has_stray_quote_ = true;
  return std::string(is_quoted ? trimmed(quoted) : bare);
}

// Two quotes in a row stand for one.
std::string CsvRows::read_quoted() {
  std::string text;
  for (size_t quote = rest_.find('"'); quote != std::string_view::npos; quote = rest_.find('"')) {
    text += rest_.substr(0, quote);
    rest_.remove_prefix(quote + 1);
    if (!skip("\"")) return text;
    text += '"';
  }
  has_stray_quote_ = true;
  return text;
}

bool CsvRows::skip(std::string_view text) {
  const bool is_there = rest_.starts_with(text);
  if (is_there) rest_.remove_prefix(text.size());
  return is_there;
}

}  // namespace gradus::detail
