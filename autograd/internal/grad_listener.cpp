#include <gradus/autograd/internal/grad_sink.h>

#include <algorithm>

namespace gradus::detail {
namespace {

using Audience = std::vector<std::shared_ptr<GradListener>>;

constinit thread_local Audience* audience_of_thread = nullptr;

}  // namespace

bool subscribe(const Tensor& leaf, Subscription subscription) {
  const bool requires_grad = leaf.requires_grad();
  leaf.requires_grad_(true).requires_grad_(requires_grad);  // a frozen leaf may have no node yet
  return state_of(leaf).node->make_sink().subscribe(std::move(subscription));
}

void run_announced(FunctionRef<void()> pass) {
  if (audience_of_thread != nullptr) return pass();
  Audience audience;
  audience_of_thread = &audience;
  try {
    pass();
    audience_of_thread = nullptr;
    for (const auto& listener : audience) listener->pass_ended();
  } catch (...) {
    audience_of_thread = nullptr;
    for (const auto& listener : audience) listener->pass_failed();
    throw;
  }
}

void announce(const Subscription& subscription) {
  const std::shared_ptr<GradListener> listener = subscription.listener.lock();
  if (!listener) return;
  Audience& audience = *audience_of_thread;
  if (std::ranges::find(audience, listener) == audience.end()) audience.push_back(listener);
  listener->gradient_added(subscription.key);
}

}  // namespace gradus::detail
