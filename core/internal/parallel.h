#pragma once

#include <gradus/core/function_ref.h>

#include <cstdint>

namespace gradus::detail {

/// How many threads a parallel_for on this thread could use: one inside another parallel_for.
int available_threads();

/// Work, in elements touched, below which waking another thread costs more than it saves.
inline constexpr int64_t kWorkPerThread = 1 << 14;

void run_in_parallel(int64_t count, int64_t max_threads, FunctionRef<void(int64_t, int64_t)> body);

/// Calls `body(begin, end)` on ranges that cover [0, count), where each item touches about `cost`
/// elements. The ranges depend on the number of threads, so no sum may span several items.
template <class Body>
void parallel_for(int64_t count, int64_t cost, const Body& body) {
  const double threads = static_cast<double>(count) * static_cast<double>(cost) / kWorkPerThread;
  if (count > 1 && threads >= 2) {
    run_in_parallel(count, threads < static_cast<double>(count) ? static_cast<int64_t>(threads) : count,
                    body);
  } else if (count > 0) {
    body(0, count);
  }
}

}  // namespace gradus::detail
