#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace gradus::detail {

/// The classes of a dataset. Names that differ only in how Unicode encodes them are one class.
class ClassNames {
 public:
  /// Throws if a class is given twice.
  explicit ClassNames(const std::vector<std::string>& given = {});

  /// The number of a class, in the order in which they came, or -1.
  int64_t find(const std::string& name) const;
  /// The same, but a new name becomes a class.
  int64_t add(const std::string& name);

  /// By their numbers. Each is its normal form if that has come, and otherwise its first spelling.
  const std::vector<std::string>& names() const { return names_; }
  /// The same in the order of their normal forms, which no encoding changes.
  std::vector<std::string> sorted() const;

 private:
  std::vector<std::string> names_;
  std::map<std::string, int64_t> numbers_;  // by normal form
};

}  // namespace gradus::detail
