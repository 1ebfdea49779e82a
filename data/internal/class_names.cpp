#include <gradus/core/internal/check.h>
#include <gradus/data/internal/class_names.h>
#include <gradus/io/internal/text.h>

namespace gradus::detail {

ClassNames::ClassNames(const std::vector<std::string>& given) {
  for (const std::string& name : given) {
    GRADUS_CHECK(find(name) < 0, "`classes` has '{}' twice", name);
    add(name);
  }
}

int64_t ClassNames::find(const std::string& name) const {
  const auto entry = numbers_.find(normal_form(name));
  return entry == numbers_.end() ? -1 : entry->second;
}

int64_t ClassNames::add(const std::string& name) {
  const auto [entry, is_new] = numbers_.try_emplace(normal_form(name), std::ssize(names_));
  if (is_new) names_.push_back(name);
  if (name == entry->first) names_[static_cast<size_t>(entry->second)] = name;
  return entry->second;
}

std::vector<std::string> ClassNames::sorted() const {
  std::vector<std::string> names;
  for (const auto& [form, number] : numbers_) names.push_back(names_[static_cast<size_t>(number)]);
  return names;
}

}  // namespace gradus::detail
