#pragma once

#include <gradus/kernels/cuda/runtime/stream.h>

#include <deque>
#include <mutex>

namespace gradus::kernels::cuda {

/// Uploads through pinned buffers. A copy straight from ordinary memory may make the host wait for
/// the stream; one from pinned memory only joins the queue.
class Staging {
 public:
  explicit Staging(const Stream& stream) : stream_(stream) {}

  /// Queues the copy. `from` may be changed or freed as soon as this returns.
  void upload(const std::byte* from, std::byte* to, size_t bytes);

 private:
  struct Buffer {
    void* data = nullptr;
    cudaEvent_t emptied = nullptr;
  };

  const Buffer& next_buffer();

  const Stream& stream_;
  std::mutex mutex_;
  std::deque<Buffer> buffers_;  // the one used longest ago first
};

}  // namespace gradus::kernels::cuda
