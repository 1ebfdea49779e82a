// How an op, or any stretch of code, tells its start and end to the observers of its thread.
#pragma once

#include <gradus/autograd/record.h>

#include <string_view>

namespace gradus {
namespace detail {

enum class ScopeKind : uint8_t { Op, Stretch };

void begin_scope(ScopeKind kind, std::string_view name) noexcept;
void end_scope() noexcept;

template <ScopeKind kind>
class Scope {
 public:
  /// `name` is any text. It is read only if somebody observes.
  [[nodiscard]] explicit Scope(const auto& name) : is_observed_(observer != nullptr) {
    if (is_observed_) [[unlikely]]
      begin_scope(kind, name);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;
  ~Scope() {
    if (is_observed_) [[unlikely]]
      end_scope();
  }

 private:
  bool is_observed_;
};

}  // namespace detail

/// Names a stretch of code in the table and the trace of a `train::Profiler`. Without one it does nothing.
class ProfileScope {
 public:
  [[nodiscard]] explicit ProfileScope(std::string_view name) : scope_(name) {}

 private:
  detail::Scope<detail::ScopeKind::Stretch> scope_;
};

/// Makes the rest of a function one op to a `train::Profiler`: `const OpScope scope("cube");`. The ops that
/// it calls count as this one, forward and backward.
class OpScope {
 public:
  [[nodiscard]] explicit OpScope(const char* name) : scope_(name) {}

 private:
  detail::Scope<detail::ScopeKind::Op> scope_;
};

}  // namespace gradus
