#pragma once

#include <string_view>

namespace gradus {
namespace detail {

/// Where the scopes of one thread are reported while it is being profiled.
class ScopeSink {
 public:
  virtual ~ScopeSink() = default;
  virtual void scope_began(std::string_view name) = 0;
  virtual void scope_ended() noexcept = 0;
};

extern constinit thread_local ScopeSink* scope_sink;

}  // namespace detail

/// Names a stretch of code in the table and the trace of a `train::Profiler`. Without one it does nothing.
class ProfileScope {
 public:
  [[nodiscard]] explicit ProfileScope(std::string_view name) : sink_(detail::scope_sink) {
    if (sink_ != nullptr) sink_->scope_began(name);
  }
  ProfileScope(const ProfileScope&) = delete;
  ProfileScope& operator=(const ProfileScope&) = delete;
  ~ProfileScope() {
    if (sink_ != nullptr && sink_ == detail::scope_sink) sink_->scope_ended();
  }

 private:
  detail::ScopeSink* sink_;
};

}  // namespace gradus
