#include <gradus/nn/module/internal/hooks.h>

#include <algorithm>

namespace gradus {

detail::Ref<detail::ForwardHooks> detail::ForwardHooks::clone() const {
  auto copy = Ref<ForwardHooks>::make();
  for (const auto& hook : registry.oldest_first()) copy->registry.add(*hook);
  return copy;
}

bool detail::ForwardHooks::may_replace() const {
  return std::ranges::any_of(registry.oldest_first(), [](const auto& hook) { return hook->may_replace; });
}

namespace nn {

ForwardHookHandle Layer::add_hook(std::function<Tensor(Layer&, const Tensor&)> before,
                                  std::function<Tensor(Layer&, const Tensor&, const Tensor&)> after,
                                  bool may_replace) {
  auto& hooks = detail::state_of(*this).shared->hooks;
  if (!hooks) hooks = detail::Ref<detail::ForwardHooks>::make();
  ForwardHookHandle handle;
  handle.hooks_ = hooks;
  handle.id_ = hooks->registry.add({std::move(before), std::move(after), may_replace});
  return handle;
}

void ForwardHookHandle::remove() {
  if (const auto hooks = std::move(hooks_)) hooks->registry.remove(id_);
}

bool Layer::has_hooks() const {
  const auto& hooks = detail::state_of(*this).shared->hooks;
  return hooks && !hooks->registry.empty();
}

Tensor Layer::with_hooks(const Tensor& x, detail::FunctionRef<Tensor(const Tensor&)> compute) {
  if (!has_hooks()) return compute(x);
  const auto hooks = detail::state_of(*this).shared->hooks->registry.oldest_first();
  const auto replace = [](Tensor& value, const Tensor& given) { value = given.defined() ? given : value; };
  Tensor input = x;
  for (const auto& hook : hooks)
    if (hook->before) replace(input, hook->before(*this, input));
  Tensor output = compute(input);
  for (const auto& hook : hooks)
    if (hook->after) replace(output, hook->after(*this, input, output));
  return output;
}

}  // namespace nn
}  // namespace gradus
