// What the function of a Lambda has captured. Only a copy of the function shows that.
#pragma once

#include <gradus/nn/layers/wrappers.h>

#include <functional>
#include <vector>

namespace gradus::detail {

const std::function<Tensor(const Tensor&)>& function_of(const nn::Lambda& lambda);

/// The modules that `module` has captured by value, if it is a Lambda.
std::vector<const nn::Module*> captured_modules(const nn::Module& module);

/// Throws if a Lambda in `tree` has captured the `this` of a module around it, which has since been copied,
/// moved or cloned.
void check_captured_this(const Members& tree);

}  // namespace gradus::detail
