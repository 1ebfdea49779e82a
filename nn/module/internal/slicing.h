// C++ lets a module be copied into one of its base classes, which would then compute something else.
#pragma once

#include <gradus/nn/module/module.h>

#include <typeinfo>

namespace gradus::detail {

/// The class of `module`, or if it is a slice, the class that it was cut from.
const std::type_info& whole_class_of(const nn::Module& module);

/// Throws if `module` is a slice. Its constructor could not, as a base does not know what it is part of.
void check_not_sliced(const nn::Module& module);

/// Throws unless both are of one class.
void check_assignable(const nn::Module& target, const nn::Module& source);

}  // namespace gradus::detail
