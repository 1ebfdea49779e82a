#include <gradus/core/object_pool.h>

#include <array>
#include <cstdint>
#include <new>
#include <utility>

namespace gradus::detail {
namespace {

constexpr size_t kGranule = 16;
constexpr size_t kSizeClasses = 64;
constexpr size_t kCacheLine = 64;
constexpr size_t kBytesKeptPerClass = size_t{6} << 20;  // enough for a graph of 20,000 ops

struct FreeObject {
  FreeObject* next;
};

struct FreeList {
  FreeObject* head = nullptr;
  size_t room = 0;  // how many more it will keep; none before the thread's first use or after its end
};

// No destructor, so it needs no guard on each use and stays usable while globals are destroyed.
constinit thread_local std::array<FreeList, kSizeClasses> free_lists;

struct FreeListsLifetime {
  FreeListsLifetime() {
    for (size_t i = 0; i < kSizeClasses; ++i) free_lists[i].room = kBytesKeptPerClass / ((i + 1) * kGranule);
  }

  ~FreeListsLifetime() {
    for (FreeList& list : free_lists) {
      while (list.head != nullptr) ::operator delete(std::exchange(list.head, list.head->next));
      list.room = 0;
    }
  }
};

bool is_pooled(size_t bytes) { return kReuseMemory && bytes - 1 < kSizeClasses * kGranule; }

[[gnu::noinline]] void* allocate_fresh(size_t size_class) {
  static thread_local const FreeListsLifetime lifetime;
  return ::operator new((size_class + 1) * kGranule);
}

}  // namespace

void* pool_allocate(size_t bytes) {
  if (!is_pooled(bytes)) return ::operator new(bytes);
  const size_t size_class = (bytes - 1) / kGranule;
  FreeList& list = free_lists[size_class];
  if (list.head == nullptr) return allocate_fresh(size_class);
  ++list.room;
  FreeObject* const object = std::exchange(list.head, list.head->next);
  // A long graph outgrows the cache, and its objects lie in no order that the hardware could guess.
  for (size_t offset = 0; offset < bytes; offset += kCacheLine)
    __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<uintptr_t>(list.head) + offset), 1);
  return object;
}

void pool_free(void* object, size_t bytes) noexcept {
  if (is_pooled(bytes)) {
    FreeList& list = free_lists[(bytes - 1) / kGranule];
    if (list.room > 0) {
      --list.room;
      list.head = new (object) FreeObject{list.head};
      return;
    }
  }
  ::operator delete(object);
}

}  // namespace gradus::detail
