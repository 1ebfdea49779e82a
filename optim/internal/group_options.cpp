#include <gradus/core/internal/check.h>
#include <gradus/optim/internal/group_options.h>

#include <optional>

namespace gradus::detail {
namespace {

double value_of(OptionField field) {
  return std::visit([](const auto* option) { return static_cast<double>(*option); }, field);
}

}  // namespace

NamedOptions GroupOptions::all() const {
  NamedOptions named;
  list_fields_(options_,
               [&](std::string_view name, OptionField field) { named.emplace(name, value_of(field)); });
  return named;
}

NamedOptions GroupOptions::given() const {
  NamedOptions named;
  list_fields_(options_, [&](std::string_view name, OptionField field) {
    if (std::visit([](const auto* option) { return option->is_given(); }, field))
      named.emplace(name, value_of(field));
  });
  return named;
}

double GroupOptions::at(std::string_view owner, std::string_view name) const {
  std::optional<double> found;
  list_fields_(options_, [&](std::string_view each, OptionField field) {
    if (each == name) found = value_of(field);
  });
  if (found) return *found;
  std::string known;
  for (const auto& [other, value] : all()) known += (known.empty() ? "" : ", ") + other;
  fail("{}: there is no option '{}', only {}", owner, name, known);
}

void GroupOptions::assign(const NamedOptions& changes) {
  list_fields_(options_, [&](std::string_view name, OptionField field) {
    if (const auto change = changes.find(name); change != changes.end())
      std::visit([&]<class T>(optim::Option<T>* option) { *option = static_cast<T>(change->second); }, field);
  });
}

}  // namespace gradus::detail
