#pragma once

#include <cstdint>

namespace gradus {
namespace detail {
extern constinit thread_local bool grad_enabled;
/// How often this thread has turned recording off.
extern constinit thread_local uint64_t no_grad_scopes;
}  // namespace detail

/// Whether ops on this thread record a graph.
inline bool is_grad_enabled() { return detail::grad_enabled; }

/// Turns recording on or off on this thread, until the end of the scope.
class GradMode {
 public:
  [[nodiscard]] explicit GradMode(bool enabled) : previous_(detail::grad_enabled) {
    detail::grad_enabled = enabled;
    if (!enabled) ++detail::no_grad_scopes;
  }
  GradMode(const GradMode&) = delete;
  GradMode& operator=(const GradMode&) = delete;
  ~GradMode() { detail::grad_enabled = previous_; }

 private:
  bool previous_;
};

/// Turns recording off on this thread, until the end of the scope: `NoGrad no_grad;`.
class NoGrad : public GradMode {
 public:
  [[nodiscard]] NoGrad() : GradMode(false) {}
};

}  // namespace gradus
