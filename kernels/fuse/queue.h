#pragma once

#include <gradus/kernels/fuse/command.h>

#include <exception>
#include <mutex>
#include <unordered_map>

namespace gradus::kernels::fuse {

/// An array that a command is about to read or write.
struct Use {
  const Array* array;  ///< null for a number or an undefined array
  bool writes;
};

/// The commands of one scope that have not run. Only its thread adds to them, but any may run them.
class Queue {
 public:
  static constexpr size_t kMaxUses = 16;

  Queue();

  /// With a call, `uses` are the call's own arrays, which this moves to their Buffers.
  void push(Command command, std::span<const Use> uses);
  /// `cause` is for the profiler. A failure is kept for the queue's own thread.
  void run(const char* cause) noexcept;

  std::exception_ptr take_failure();
  void throw_failure();

  std::mutex& mutex() { return mutex_; }

 private:
  bool is_full() const;
  bool meets_other_queues(std::span<const Use> uses) const;
  Buffer& claim(detail::Storage& storage);
  Access access_for(const Use& use, const Stage* stage, size_t index);

  using Entry = std::pair<const detail::Storage* const, detail::Ref<Buffer>>;

  std::mutex mutex_;
  std::vector<Command> commands_;
  std::vector<Access> accesses_;  // never grows past its first capacity
  std::unordered_map<const detail::Storage*, detail::Ref<Buffer>, std::hash<const detail::Storage*>,
                     std::equal_to<>, detail::PoolAllocator<Entry>>
      buffers_;
  size_t small_in_a_row_ = 0;
  uint32_t scope_ = 0;
  std::exception_ptr failure_;
};

}  // namespace gradus::kernels::fuse
