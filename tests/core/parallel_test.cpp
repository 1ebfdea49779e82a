#include <gradus/core/internal/parallel.h>

#include <thread>

#include "support/tensors.h"

namespace gradus::testing {

TEST_CASE("parallel_for visits each item once on any number of threads") {
  for (const int threads : {1, 2, 5})
    for (const int64_t count : {0, 1, 3, 1001}) {
      const ThreadCount setting(threads);
      std::vector<int> visits(static_cast<size_t>(count));
      detail::parallel_for(count, detail::kWorkPerThread, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) ++visits[i];
      });
      CHECK(visits == std::vector<int>(visits.size(), 1));
    }
}

TEST_CASE("parallel_for throws the error that one thread would have met first") {
  const ThreadCount setting(5);
  const auto fail_from_30_on = [](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      if (i >= 30) throw Error("item " + std::to_string(i));
  };
  CHECK_ERROR(detail::parallel_for(100, detail::kWorkPerThread, fail_from_30_on), "item 30");
}

TEST_CASE("a parallel_for inside another runs on its caller's thread") {
  const ThreadCount setting(2);
  std::atomic<int> inner_ranges = 0;
  detail::parallel_for(2, detail::kWorkPerThread, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i)
      detail::parallel_for(100, detail::kWorkPerThread, [&](int64_t, int64_t) { ++inner_ranges; });
  });
  CHECK(inner_ranges == 2);
}

TEST_CASE("several threads run loops at once, and each body has one thread") {
  const ThreadCount setting(3);
  std::atomic<int> faults = 0;
  const auto run_loops = [&] {
    for (int loop = 0; loop < 2000; ++loop) {
      std::vector<int> visits(static_cast<size_t>(2 + loop % 50));
      detail::parallel_for(std::ssize(visits), detail::kWorkPerThread, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) visits[i] += detail::available_threads();
      });
      faults += visits != std::vector<int>(visits.size(), 1);
    }
  };
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) caller = std::jthread(run_loops);
  callers.clear();
  CHECK(faults.load() == 0);
}

TEST_CASE("the number of threads is checked") {
  const ThreadCount setting(3);
  CHECK_ERROR(set_num_threads(0), "0 is not between 1 and 1024");
  CHECK_ERROR(set_num_threads(5000), "5000 is not between");
  CHECK(get_num_threads() == 3);
}

}  // namespace gradus::testing
