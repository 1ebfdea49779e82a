#include <gradus/nn/module/internal/hooks.h>

#include <algorithm>

namespace gradus {

detail::Ref<detail::ForwardHooks> detail::ForwardHooks::clone() const {
  auto copy = Ref<ForwardHooks>::make();
  for (const auto& [id, hook] : by_age) copy->by_age[copy->added++] = std::make_shared<Hook>(*hook);
  return copy;
}

bool detail::ForwardHooks::may_replace() const {
  return std::ranges::any_of(by_age, [](const auto& entry) { return entry.second->may_replace; });
}

namespace nn {

ForwardHookHandle Layer::add_hook(std::function<Tensor(Layer&, const Tensor&)> before,
                                  std::function<Tensor(Layer&, const Tensor&, const Tensor&)> after,
                                  bool may_replace) {
  using Hook = detail::ForwardHooks::Hook;
  auto& hooks = detail::state_of(*this).shared->hooks;
  if (!hooks) hooks = detail::Ref<detail::ForwardHooks>::make();
  ForwardHookHandle handle;
  handle.hooks_ = hooks;
  handle.id_ = hooks->added++;
  hooks->by_age[handle.id_] = std::make_shared<Hook>(Hook{std::move(before), std::move(after), may_replace});
  return handle;
}

void ForwardHookHandle::remove() {
  if (const auto hooks = std::move(hooks_)) hooks->by_age.erase(id_);
}

bool Layer::has_hooks() const {
  const auto& hooks = detail::state_of(*this).shared->hooks;
  return hooks && !hooks->by_age.empty();
}

Tensor Layer::with_hooks(const Tensor& x, detail::FunctionRef<Tensor(const Tensor&)> compute) {
  if (!has_hooks()) return compute(x);
  const auto hooks =
      detail::state_of(*this).shared->hooks->by_age;  // a hook may remove itself, or add another
  const auto replace = [](Tensor& value, const Tensor& given) { value = given.defined() ? given : value; };
  Tensor input = x;
  for (const auto& [id, hook] : hooks)
    if (hook->before) replace(input, hook->before(*this, input));
  Tensor output = compute(input);
  for (const auto& [id, hook] : hooks)
    if (hook->after) replace(output, hook->after(*this, input, output));
  return output;
}

}  // namespace nn
}  // namespace gradus
