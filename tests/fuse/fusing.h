#pragma once

#include <gradus/gradus.h>

#include <algorithm>
#include <cstring>

#include "support/tensors.h"

namespace gradus::testing {

/// Enough elements for an op to wait, and no multiple of a tile.
inline const Shape kLargeShape{150, 202};

/// Runs `body` op by op, which even backward does under a profiler.
inline auto unfused(const auto& body) {
  const train::Profiler keeps_scopes_shut;
  return body();
}

inline auto fused(const auto& body) {
  const Fuse fuse;
  return body();
}

inline bool has_same_bits(const Tensor& a, const Tensor& b) {
  const std::vector<double> left = a.to_vector<double>();
  const std::vector<double> right = b.to_vector<double>();
  return a.shape() == b.shape() && a.dtype() == b.dtype() &&
         std::memcmp(left.data(), right.data(), left.size() * sizeof(double)) == 0;
}

/// The passes that `body` takes in a scope, by their names, each with its count.
inline std::string passes_of(const auto& body) {
  const train::Profiler profiler;
  fused(body);
  std::vector<train::ProfileEntry> rows = profiler.scopes();
  std::ranges::sort(rows, {}, &train::ProfileEntry::name);
  std::string passes;
  for (const train::ProfileEntry& row : rows)
    if (!row.name.starts_with("Fuse: run by"))
      passes +=
          (passes.empty() ? "" : ", ") + std::to_string(row.calls) + row.name.substr(std::strlen("Fuse:"));
  return passes;
}

/// How far `body` takes the CPU's memory beyond what is in use.
inline int64_t peak_of(const auto& body) {
  cpu::empty_cache();
  const int64_t before = cpu::memory_stats().allocated_bytes;
  body();
  return cpu::memory_stats().peak_allocated_bytes - before;
}

}  // namespace gradus::testing
