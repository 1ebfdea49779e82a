#pragma once

#include <gradus/core/internal/block_cache.h>
#include <gradus/core/storage.h>
#include <gradus/kernels/cuda/runtime/stream.h>

namespace gradus::kernels::cuda {

/// A GPU's caching allocator.
class DeviceMemory final : detail::BlockCache::Source {
 public:
  explicit DeviceMemory(const Stream& stream);

  /// Uninitialised memory, aligned to 256 bytes. Throws if there is none even with the cache emptied.
  detail::Ref<detail::Storage> storage(size_t bytes);
  detail::BlockCache& cache() { return cache_; }

 private:
  void* allocate(size_t bytes) override;
  void free(detail::BlockCache::Block block) noexcept override;
  [[noreturn]] void fail_to_allocate(size_t bytes);

  const Stream& stream_;
  detail::BlockCache cache_;
};

}  // namespace gradus::kernels::cuda
