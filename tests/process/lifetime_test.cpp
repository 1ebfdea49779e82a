// Forks, exits, and threads that cannot start.
#include <gradus/core/internal/parallel.h>
#include <gradus/gradus.h>

#include <cstdlib>
#include <fstream>
#include <thread>

#include "support/child.h"

namespace gradus::testing {
namespace {

// Uses the pool, the cache, the workspace of products and the generator.
void print_product() {
  const Tensor product = matmul(ones({300, 300}), ones({300, 300}) + 0 * rand({300, 300}));
  std::printf("[%g]", mean(product).item<double>());
}

struct PrintsProductWhenDestroyed {
  ~PrintsProductWhenDestroyed() { print_product(); }
};

// Each of the loop's two items waits for the other to begin, so this ends only if a helper comes.
void meet_a_helper() {
  std::atomic<int> begun = 0;
  detail::parallel_for(2, detail::kWorkPerThread, [&](int64_t, int64_t) {
    for (++begun; begun < 2;) std::this_thread::yield();
  });
}

void limit_address_space(rlim_t more_bytes) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * static_cast<rlim_t>(getpagesize()) + more_bytes;
  const rlimit limit{bytes, bytes};
  setrlimit(RLIMIT_AS, &limit);
}

}  // namespace

TEST_CASE("a forked child starts threads of its own, and so does its child") {
  const ThreadCount setting(2);
  meet_a_helper();
  const Outcome child = in_child([] {
    meet_a_helper();
    std::fputs(in_child([] { meet_a_helper(), print_product(); }).output.c_str(), stdout);
  });
  CHECK(child.output == "[300]");
}

// AddressSanitizer's own allocator may be locked at the fork.
TEST_CASE("a forked child trains the weight that another thread was training" *
          doctest::skip(!detail::kReuseMemory)) {
  const ThreadCount setting(2);
  const Tensor weight = ones({300, 300}, {.requires_grad = true});
  const std::jthread trainer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) sum(weight * rand({300})).backward();
  });
  const std::jthread allocator([](const std::stop_token& stop) {
    while (!stop.stop_requested()) empty({100});
  });
  for (int fork = 0; fork < 40; ++fork) {
    const Outcome child = in_child([&] {
      weight.set_grad({});
      sum(matmul(weight, ones({300, 300}))).backward();
      std::printf("[%g]", mean(weight.grad()).item<double>());
    });
    REQUIRE(child.output == "[300]");
  }
}

TEST_CASE("ops work while the program exits") {
  for (const int threads : {1, 2}) {
    const ThreadCount setting(threads);
    const Outcome child = in_child([] {
      static const PrintsProductWhenDestroyed global;
      std::atexit(print_product);
      print_product();
      std::exit(0);
    });
    CHECK(child.says("[300][300][300]"));
    CHECK(child.signal == 0);
  }
}

TEST_CASE("ops work while a thread ends") {
  const Outcome child = in_child([] {
    std::thread([] {
      static thread_local const PrintsProductWhenDestroyed own;
      print_product();
    }).join();
  });
  CHECK(child.output == "[300][300]");
}

TEST_CASE("an op runs though its threads cannot start" * doctest::skip(!detail::kReuseMemory)) {
  const Outcome child = in_child([] {
    set_num_threads(30);
    limit_address_space(6 << 20);
    std::printf("[%g]", mean(ones({500000}) * 2).item<double>());
  });
  CHECK(child.output == "[2]");
}

}  // namespace gradus::testing
