#pragma once

namespace gradus::detail {

/// Keeps this thread's kernels on this thread until the end of the scope. A background thread that
/// used the pool would take every core from the main one.
class SerialScope {
 public:
  SerialScope();
  SerialScope(const SerialScope&) = delete;
  SerialScope& operator=(const SerialScope&) = delete;
  ~SerialScope();

 private:
  bool previous_;
};

}  // namespace gradus::detail
