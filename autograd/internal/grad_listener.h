// Hearing when backward has finished with a leaf, as data parallelism must.
#pragma once

#include <gradus/autograd/tensor.h>
#include <gradus/core/function_ref.h>

#include <memory>

namespace gradus::detail {

/// Follows each `backward()` that adds to one of its leaves. A pass that runs inside another counts
/// as a part of that one, so a leaf may be added to more than once.
class GradListener {
 public:
  virtual ~GradListener() = default;

  /// The leaf that was given with `key` has its new `grad()`.
  virtual void gradient_added(size_t key) = 0;
  /// The pass is over. This is called in the order that the listeners first heard of it.
  virtual void pass_ended() = 0;
  /// The pass, or some listener's `pass_ended`, has thrown.
  virtual void pass_failed() noexcept = 0;
};

/// Who listens to one leaf, for as long as that listener lives.
struct Subscription {
  std::weak_ptr<GradListener> listener;
  size_t key = 0;
};

/// Sets the one listener of a floating-point leaf, frozen or not. Gives false if it has another.
bool subscribe(const Tensor& leaf, Subscription subscription);

/// Runs the tasks of a `backward()`, during which `announce` may be called.
void run_announced(FunctionRef<void()> pass);
void announce(const Subscription& subscription);

}  // namespace gradus::detail
