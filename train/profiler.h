#pragma once

#include <gradus/autograd/profile_scope.h>

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <vector>

namespace gradus {
namespace detail {
class Timeline;
}

namespace train {

/// The time of one kind of op, or of all the `ProfileScope`s with one name.
struct ProfileEntry {
  std::string name;
  int64_t calls = 0;
  double seconds = 0;  ///< of an op's forward or of a scope, with all that is inside it
  int64_t backward_calls = 0;
  double backward_seconds = 0;
};

/// Times the ops of this thread until the end of the scope, and prints as a table. It makes a GPU wait
/// after each op. A thread can have one at a time.
class Profiler {
 public:
  [[nodiscard]] Profiler();
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler();

  /// The ops so far, the slowest first.
  std::vector<ProfileEntry> ops() const;
  /// The scopes so far, the slowest first. Optimizers' steps and loaders' batches are among them.
  std::vector<ProfileEntry> scopes() const;
  /// The seconds since the start.
  double elapsed() const;

  /// Writes the first million events as JSON, for Perfetto or chrome://tracing.
  void export_chrome_trace(const std::string& path) const;

 private:
  std::unique_ptr<detail::Timeline> timeline_;
};

/// The time by op, forward and backward, and then by scope.
std::string to_string(const Profiler& profiler);
/// Prints `to_string`.
std::ostream& operator<<(std::ostream& stream, const Profiler& profiler);

}  // namespace train
}  // namespace gradus
