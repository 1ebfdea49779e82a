#pragma once

namespace gradus {

/// Lets the CPU's work on this thread wait, until a value is read or the scope ends: `const Fuse fuse;`.
/// Chains of ops then run together, in one pass over memory, and give the same bits. Ops still check their
/// arguments and enter the graph at once. Within another `Fuse` it does nothing.
class Fuse {
 public:
  [[nodiscard]] Fuse() : Fuse(true) {}
  Fuse(const Fuse&) = delete;
  Fuse& operator=(const Fuse&) = delete;
  /// Runs what still waits. If memory runs out for that, it throws, unless an exception is leaving the scope.
  ~Fuse() noexcept(false);

 protected:
  explicit Fuse(bool is_wanted);

 private:
  int exceptions_ = -1;  // in flight at the start of an outermost scope
};

namespace detail {

/// The library's own scope. It stays shut under a profiler, which then sees the time of each op.
class FuseUnlessTimed : Fuse {
 public:
  [[nodiscard]] FuseUnlessTimed();
};

}  // namespace detail
}  // namespace gradus
