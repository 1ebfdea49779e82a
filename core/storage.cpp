#include <gradus/core/internal/block_cache.h>
#include <gradus/core/internal/check.h>
#include <gradus/core/storage.h>

#include <pthread.h>
#include <sys/mman.h>

#include <cstdlib>
#include <cstring>
#include <memory>

namespace gradus::detail {
namespace {

std::atomic<bool> poison_new_memory = false;

// Large blocks are mapped directly: the system then really gets them back, and can use huge pages.
class HostMemory final : public BlockCache::Source {
 public:
  void* allocate(size_t bytes) override {
    void* data = nullptr;
    if (!is_mapped(bytes)) return posix_memalign(&data, kCacheLine, bytes) == 0 ? data : nullptr;
    data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
    madvise(data, bytes, MADV_HUGEPAGE);
#endif
    return data;
  }

  void free(BlockCache::Block block) noexcept override {
    if (is_mapped(block.bytes)) {
      munmap(block.data, block.bytes);
    } else {
      std::free(block.data);
    }
  }

 private:
  static constexpr size_t kCacheLine = 64;

  static bool is_mapped(size_t bytes) { return kReuseMemory && bytes >= (size_t{1} << 18); }
};

BlockCache& host_cache() {
  // Never destroyed, so that global tensors can outlive everything else.
  static auto* const cache = new BlockCache(*new HostMemory);
  return *cache;
}

[[gnu::constructor]] void watch_for_forks() {
  const auto unlock = [] { host_cache().mutex().unlock(); };
  pthread_atfork([] { host_cache().mutex().lock(); }, unlock, unlock);
}

class CachedStorage final : public Storage {
 public:
  CachedStorage(BlockCache::Block block, size_t bytes)
      : Storage(block.data, bytes, Device::cpu()), block_(block) {}
  ~CachedStorage() override { host_cache().give_back(block_); }

 private:
  BlockCache::Block block_;
};

// A tiny tensor's bytes share one pooled object with their header.
class InlineStorage final : public Storage {
 public:
  static constexpr size_t kCapacity = 64;

  explicit InlineStorage(size_t bytes) : Storage(&buffer_, bytes, Device::cpu()) {}

 private:
  alignas(16) std::array<std::byte, kCapacity> buffer_;
};

class BorrowedStorage final : public Storage {
 public:
  using Storage::Storage;
  bool is_borrowed() const override { return true; }
};

Ref<Storage> cached_storage(size_t bytes) {
  const BlockCache::Block block = host_cache().take(bytes);
  GRADUS_CHECK(block.data != nullptr, "out of memory: cannot allocate {} bytes ({:.1f} GiB) on the CPU",
               bytes, static_cast<double>(bytes) / (1 << 30));
  return Ref<Storage>::make<CachedStorage>(block, bytes);
}

}  // namespace

Ref<RefCounted> Storage::tie_for_stand_ins() {
  if (RefCounted* none = nullptr; stand_in_tie_ == none) {
    auto made = std::make_unique<RefCounted>();
    if (stand_in_tie_.compare_exchange_strong(none, made.get())) static_cast<void>(made.release());
  }
  return Ref<RefCounted>::share(*stand_in_tie_);
}

Ref<Storage> host_storage(size_t bytes) {
  const bool fits_inline = bytes <= (kReuseMemory ? InlineStorage::kCapacity : 0);
  Ref<Storage> storage = fits_inline ? Ref<Storage>::make<InlineStorage>(bytes) : cached_storage(bytes);
  if (poisons_new_memory()) std::memset(storage->data(), 0xFF, bytes);
  return storage;
}

Ref<Storage> borrowed_storage(void* data, size_t bytes, Device device) {
  return Ref<Storage>::make<BorrowedStorage>(data, bytes, device);
}

void set_poison_new_memory(bool poison) { poison_new_memory = poison; }
bool poisons_new_memory() { return poison_new_memory.load(std::memory_order_relaxed); }

}  // namespace gradus::detail

namespace gradus::cpu {

MemoryStats memory_stats() { return detail::host_cache().stats(); }
void empty_cache() { detail::host_cache().clear(); }

}  // namespace gradus::cpu
