// What only a template can know about a class of modules.
#pragma once

#include <concepts>
#include <memory>
#include <type_traits>
#include <typeinfo>
#include <utility>

namespace gradus {
namespace nn {
class Module;
}

namespace detail {

template <class... Types>
struct TypeList {};

template <class... Types>
TypeList<Types...> types_of(Types&... /*members*/) {
  return {};
}

/// A friend of each class with GRADUS_MEMBERS, which gives the types of those members.
struct Listed {
  template <class M>
  static auto types(M* module) -> decltype(module->gradus_listed_types());
  static TypeList<> types(...);
};

/// The same for GRADUS_EXCLUDE.
struct Excluded {
  template <class M>
  static auto types(M* module) -> decltype(module->gradus_excluded_types());
  static TypeList<> types(...);
};

/// Whether a copy of T compiles. The standard trait says yes to a vector of unique pointers, and to any
/// class that holds one. `Outer` are the classes that T is being looked at for, since it may be one of them.
template <class T, class... Outer>
constexpr bool can_copy();

template <class... Outer, class... Types>
constexpr bool can_copy_all(TypeList<Types...> /*members*/) {
  return (can_copy<std::remove_const_t<Types>, Outer...>() && ...);
}

template <class T, class... Outer>
constexpr bool can_copy() {
  if constexpr ((std::same_as<T, Outer> || ...) || std::is_array_v<T>) {
    return true;
  } else if constexpr (!std::is_copy_constructible_v<T>) {
    return false;
  } else if constexpr (std::derived_from<T, nn::Module>) {
    return can_copy_all<T, Outer...>(decltype(Listed::types(std::declval<T*>()))()) &&
           can_copy_all<T, Outer...>(decltype(Excluded::types(std::declval<T*>()))());
  } else if constexpr (requires { typename T::mapped_type; }) {
    return can_copy<typename T::mapped_type, T, Outer...>();
  } else if constexpr (requires { typename T::value_type; }) {
    return can_copy<typename T::value_type, T, Outer...>();
  } else {
    return true;
  }
}

struct ModuleClass {
  const std::type_info& type;
  size_t size;
  nn::Module& (*module_in)(void* object);
  std::shared_ptr<nn::Module> (*copy)(const nn::Module& module);  ///< null if the class has no copies
  bool is_plain;  ///< has no destructor of its own, so that a copy may come and go unnoticed
};

template <class M>
const ModuleClass& class_of() {
  constexpr auto module_in = [](void* object) -> nn::Module& { return *static_cast<M*>(object); };
  constexpr auto copy = [] {
    if constexpr (can_copy<M>()) {
      return [](const nn::Module& module) {
        return std::shared_ptr<nn::Module>(std::make_shared<M>(dynamic_cast<const M&>(module)));
      };
    } else {
      return nullptr;
    }
  }();
  // A class with a destructor is copied in place of being moved, and a module's copy may throw.
  static constexpr ModuleClass kClass{typeid(M), sizeof(M), module_in, copy,
                                      std::is_nothrow_move_constructible_v<M>};
  return kClass;
}

}  // namespace detail
}  // namespace gradus
