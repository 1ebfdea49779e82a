#pragma once

#include <optional>
#include <string_view>

namespace gradus::detail {

/// A cell's number as spreadsheets write it, where `decimal` is the decimal mark: "-1.5", "1,234.5",
/// "1 234.5", "1.5E+03", "15%" or "TRUE". It is never infinite or NaN.
std::optional<double> parse_csv_number(std::string_view cell, char decimal);

}  // namespace gradus::detail
