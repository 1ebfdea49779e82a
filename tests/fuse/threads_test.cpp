#include <barrier>
#include <thread>

#include "fuse/fusing.h"
#include "support/child.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

void on_another_thread(bool in_a_scope, const auto& body) {
  std::jthread([&] { in_a_scope ? fused(body) : body(); });
}

}  // namespace

TEST_CASE("a tensor that is handed to another thread is right there") {
  for (const bool in_a_scope : {false, true}) {
    const Fuse fuse;
    const Tensor y = ones(kLargeShape) * 3;
    float seen = 0;
    on_another_thread(in_a_scope, [&] { seen = mean(y + 1).item<float>(); });
    CHECK(seen == 4);
  }
}

TEST_CASE("another thread's write waits for the reads that are queued here") {
  for (const bool in_a_scope : {false, true}) {
    const Tensor x = ones(kLargeShape);
    const Fuse fuse;
    const Tensor before = x * 3;
    on_another_thread(in_a_scope, [&] { x.zero_(); });
    CHECK(mean(x + 1).item<float>() == 1);
    CHECK(mean(before).item<float>() == 3);
  }
}

TEST_CASE("threads in open scopes pass tensors round") {
  constexpr size_t kThreads = 4;
  constexpr int kRounds = 40;
  const Tensor shared = ones(kLargeShape);
  const Tensor rows = fused([] { return empty({int64_t{kThreads}, 150, 202}); });
  std::array<Tensor, kThreads> passed;
  std::barrier all_here(kThreads);
  const auto work = [&](size_t own) {
    const Fuse fuse;
    Tensor x = zeros(kLargeShape);
    for (int round = 0; round < kRounds; ++round) {
      passed[own] = x + shared * 2;
      all_here.arrive_and_wait();
      x = passed[(own + 1) % kThreads];
      all_here.arrive_and_wait();
      x -= shared;
      rows[own].copy_(x);
    }
  };
  {
    std::vector<std::jthread> threads;
    for (size_t own = 0; own < kThreads; ++own) threads.emplace_back(work, own);
  }
  CHECK(all(rows == kRounds).item<bool>());
}

TEST_CASE("threads add their gradients to one leaf") {
  const Tensor weight = ones(kLargeShape).requires_grad_();
  {
    std::vector<std::jthread> threads;
    for (int thread = 0; thread < 4; ++thread)
      threads.emplace_back([&] {
        for (int pass = 0; pass < 25; ++pass) fused([&] { sum(square(weight * 2)).backward(); });
      });
  }
  CHECK(all(weight.grad() == 800).item<bool>());
}

TEST_CASE("a scatter's sums have one order on any number of threads") {
  const Tensor x = randn({200, 32});
  const Tensor edges = randint(0, 200, {2, 20'000});
  const auto pass_messages = [&] { return index_add(x, 0, edges[0], sin(index_select(x, 0, edges[1]))); };
  const Tensor expected = pass_messages();
  for (const int count : {1, 2, 5}) {
    const ThreadCount threads(count);
    CHECK(has_same_bits(fused(pass_messages), expected));
  }
}

TEST_CASE("a forked child runs what the parent's threads had queued" * doctest::test_suite("heavy")) {
  std::atomic<bool> is_done = false;
  std::barrier is_queued(2);
  Tensor theirs;
  const std::jthread busy([&] {
    const Fuse fuse;
    theirs = ones(kLargeShape) * 2;
    is_queued.arrive_and_wait();
    while (!is_done) theirs *= 1;
  });
  is_queued.arrive_and_wait();
  for (int i = 0; i < 20; ++i) {
    const Fuse fuse;
    const Tensor ours = ones(kLargeShape) * 3;
    CHECK(in_child([&] { std::printf("%g", mean(theirs + ours).item<double>()); }).output == "5");
  }
  is_done = true;
}
