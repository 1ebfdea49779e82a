#pragma once

#include <gradus/kernels/backend.h>
#include <gradus/kernels/cuda/runtime/gpu.h>

namespace gradus::kernels::cuda {

/// Checks indices inside a kernel. A bad one is skipped and recorded, so that the host need not
/// wait: `Gpu::synchronize` throws for it later.
class IndexCheck {
 public:
  IndexCheck(const Gpu& gpu, const Indexing& indexing, int64_t size)
      : fault_(gpu.index_fault()),
        op_(indexing.op),
        noun_(indexing.noun),
        size_(size),
        ignored_(indexing.ignored.value_or(0)),
        ignores_(indexing.ignored.has_value()) {}

  /// Whether `index` is to be used: it is in range, and not the ignored one.
  __device__ bool accepts(int64_t index) const {
    if (ignores_ && index == ignored_) return false;
    if (index >= 0 && index < size_) return true;
    if (atomicExch(&fault_->happened, 1) == 0) {
      fault_->op = op_;
      fault_->noun = noun_;
      fault_->index = index;
      fault_->size = size_;
    }
    return false;
  }

 private:
  IndexFault* fault_;
  const char* op_;
  const char* noun_;
  int64_t size_;
  int64_t ignored_;
  bool ignores_;
};

}  // namespace gradus::kernels::cuda
