#include <gradus/core/internal/check.h>
#include <gradus/nn/module/internal/captures.h>
#include <gradus/nn/module/internal/copies.h>
#include <gradus/nn/module/internal/peek.h>
#include <gradus/nn/module/internal/tree.h>

#include <algorithm>

namespace gradus::detail {
namespace {

const nn::Lambda* as_lambda(const nn::Module* module) { return dynamic_cast<const nn::Lambda*>(module); }

// A std::function begins with a closure of two words, or with a pointer to a larger one. Where that ends is
// unknown, but what lies beyond it differs in a copy.
bool has_captured(const nn::Lambda& lambda, const void* address) {
  constexpr size_t kWord = sizeof(uintptr_t);
  const Copying copying;
  const auto function = function_of(lambda);
  auto original = reinterpret_cast<uintptr_t>(&function_of(lambda));
  auto copy = reinterpret_cast<uintptr_t>(&function);
  size_t words = 2;
  if (peek(original) != peek(copy)) {
    original = peek(original);
    copy = peek(copy);
    words = 8;
  }
  const auto sought = reinterpret_cast<uintptr_t>(address);
  for (size_t at = 0; at < words * kWord; at += kWord)
    if (peek(original + at) == sought && peek(copy + at) == sought) return true;
  return false;
}

}  // namespace

std::vector<const nn::Module*> captured_modules(const nn::Module& module) {
  const nn::Lambda* const lambda = as_lambda(&module);
  if (lambda == nullptr) return {};
  const Copying copying;
  [[maybe_unused]] const auto copy = function_of(*lambda);
  return copying.modules_read;
}

void check_captured_this(const Members& tree) {
  if (std::ranges::none_of(tree.modules, [](const auto& entry) { return as_lambda(entry.second); })) return;
  for (const auto& [name, module] : tree.modules) {
    if (is_built_in(typeid(*module))) continue;
    for (const void* address : former_addresses(*module))
      for (const auto& [path, inner] : list_tree(*module, Members::Depth::Named).modules)
        GRADUS_CHECK(as_lambda(inner) == nullptr || !has_captured(*as_lambda(inner), address),
                     "the Lambda '{}' has captured `this`, and so points to the {} that this one was copied, "
                     "moved or cloned from; capture its layers by value, or call them in forward",
                     path, class_name(*module));
  }
}

}  // namespace gradus::detail
