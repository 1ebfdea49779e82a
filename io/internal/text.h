// Small jobs on names and cells.
#pragma once

#include <strings.h>

#include <string>
#include <string_view>

namespace gradus::detail {

/// Whether the two differ at most in the case of ASCII letters.
inline bool same_but_for_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && (a.empty() || strncasecmp(a.data(), b.data(), a.size()) == 0);
}

/// Whether `path` ends in `extension`, in any case.
inline bool has_extension(std::string_view path, std::string_view extension) {
  return path.size() >= extension.size() &&
         same_but_for_case(path.substr(path.size() - extension.size()), extension);
}

/// What all ways to encode one name share: Unicode's NFKC, without invisible characters or spaces at the
/// ends. Text that is not UTF-8 stays as it is.
std::string normal_form(std::string_view text);

/// The same, and what upper and lower case share.
std::string caseless_form(std::string_view text);

/// Whether `word` is in a list that has a bar between its entries: "one|two".
bool is_among(std::string_view word, std::string_view list);

}  // namespace gradus::detail
