// pocketfft, as a private copy for this SIMD target, which cannot clash with a program's own.
#pragma once

#include <gradus/kernels/cpu/cpu_backend.h>

// Its standard headers come first, to stay outside our namespace and the target's instructions.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <limits>
#include <memory>
#include <stdexcept>
#include <vector>

// The threads are ours, and its cache of plans would put them behind one lock.
#define POCKETFFT_NO_MULTITHREADING
#define POCKETFFT_CACHE_SIZE 0

GRADUS_SIMD_BEGIN

#include <pocketfft_hdronly.h>

/// Its arrays come from our cache. Each transform makes some, and malloc would get their pages anew.
/// Those of bytes are left, since the header has already used them.
template <class T>
requires(sizeof(T) >= sizeof(float)) class pocketfft::detail::arr<T> {
 public:
  explicit arr(size_t count = 0)
      : memory_(static_cast<int64_t>(count * sizeof(T) + alignof(T))),
        data_(reinterpret_cast<T*>(
            hwy::RoundUpTo(reinterpret_cast<uintptr_t>(memory_.data()), alignof(T)))),  // NOLINT
        size_(count) {}

  void resize(size_t count) { *this = arr(count); }

  T& operator[](size_t index) const { return data_[index]; }
  T* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  Scratch<std::byte> memory_;
  T* data_;
  size_t size_;
};

GRADUS_SIMD_END
