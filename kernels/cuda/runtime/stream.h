#pragma once

#include <gradus/core/device.h>

#include <cuda_runtime_api.h>

namespace gradus::kernels::cuda {

/// Throws an Error that names `call` unless it succeeded.
void check(cudaError_t status, const char* call);

/// The one queue of a GPU's work. Because all work runs in its order, memory may be handed on as
/// soon as the last kernel that uses it has been queued. It lasts as long as the process.
class Stream {
 public:
  explicit Stream(Device device);

  Device device() const { return device_; }
  /// Makes this GPU the calling thread's current one, as most CUDA calls need, and gives the stream.
  cudaStream_t use() const;
  /// Waits until the queue is empty.
  void wait() const;

 private:
  Device device_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace gradus::kernels::cuda
