// An optimizer's steps read its options struct. Names serve users, schedules and the state_dict.
#pragma once

#include <gradus/core/function_ref.h>
#include <gradus/optim/optimizer.h>

#include <any>
#include <functional>
#include <string>
#include <string_view>
#include <variant>

namespace gradus::detail {

using OptionField = std::variant<optim::Option<double>*, optim::Option<bool>*>;
using FieldVisitor = FunctionRef<void(std::string_view name, OptionField field)>;

/// An options struct of any type, whose fields can also be reached by name.
class GroupOptions {
 public:
  /// `list_fields` shows each field to its visitor.
  template <class Options>
  GroupOptions(Options options, void (*list_fields)(Options&, FieldVisitor))
      : options_(std::move(options)), list_fields_([list_fields](std::any& erased, FieldVisitor visit) {
          list_fields(std::any_cast<Options&>(erased), visit);
        }) {}

  template <class Options>
  const Options& as() const {
    return std::any_cast<const Options&>(options_);
  }

  NamedOptions all() const;
  /// Those that the caller did not leave out.
  NamedOptions given() const;
  /// Throws in the name of `owner` if there is no such field.
  double at(std::string_view owner, std::string_view name) const;
  /// Sets the fields that `changes` names, unchecked.
  void assign(const NamedOptions& changes);

 private:
  mutable std::any options_;  // one list serves to read and to write
  std::function<void(std::any&, FieldVisitor)> list_fields_;
};

}  // namespace gradus::detail
