// Nothing shows that an op has waited.
#include "fuse/fusing.h"
#include "support/child.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

/// Lets this process grow by `bytes` and no more.
void limit_memory_to(rlim_t bytes) {
  cpu::empty_cache();
  const auto pages = std::stoull(read_file("/proc/self/statm"));
  const rlimit limit{pages * static_cast<rlim_t>(sysconf(_SC_PAGESIZE)) + bytes, RLIM_INFINITY};
  setrlimit(RLIMIT_AS, &limit);
}

/// Prints the start of the error that `body` throws.
void says(const auto& body) {
  try {
    body();
  } catch (const Error& error) {
    std::puts(std::string(error.what()).substr(0, 30).c_str());
  }
}

}  // namespace

TEST_CASE("memory that the user can reach is neither read nor written late") {
  std::vector<float> mine(static_cast<size_t>(kLargeShape.numel()), 1);
  const Tensor blob = from_blob(mine.data(), kLargeShape);
  const Fuse fuse;
  const Tensor doubled = blob * 2;
  mine[0] = 5;
  CHECK(doubled[{0, 0}].item<float>() == 2);
  blob.copy_(doubled + 1);
  CHECK(mine[0] == 3);

  const Tensor x = ones(kLargeShape) * 4;
  const Tensor before = x + 1;
  float* const first = x.data_ptr<float>();
  CHECK(std::exchange(*first, 7) == 4);
  const Tensor between = x + 1;
  *first = 0;
  x += between;
  CHECK(*first == 8);
  CHECK(before[{0, 0}].item<float>() == 5);
}

TEST_CASE("a write comes after the reads before it, however small it is") {
  const Tensor x = ones(kLargeShape);
  const Tensor scale = tensor(2.0);
  const Fuse fuse;
  const Tensor y = x * scale;
  scale.fill_(3);
  x[0][0] = 10;
  const Tensor z = x * scale;
  CHECK(sum(y).item<double>() == 2 * x.numel());
  CHECK(sum(z).item<double>() == 3 * x.numel() + 27);
}

TEST_CASE("a bad index is thrown by its own call") {
  const Tensor x = randn({300, 64});
  const Fuse fuse;
  const Tensor y = x + 1;
  const Tensor rows = arange(300) + 1;
  CHECK_ERROR(index_select(y, 0, rows), "index_select: the index 300 is out of range [0, 300)");
  CHECK_ERROR(index_add(y, 0, rows - 2, y), "index_add: the index -1 is out of range [0, 300)");
  CHECK_ERROR(gather(y, 1, randint(60, 65, {300, 64})), "gather: the index 64 is out of range");
  CHECK_ERROR(cross_entropy(y, rows), "the label 64 is out of range");
  CHECK_ERROR(y + x[0].slice(0, 0, 3), "add:");
  CHECK(is_identical(y, x + 1));
}

TEST_CASE("an exception that leaves the scope leaves its results written") {
  Tensor y;
  CHECK_ERROR(fused([&] { return (y = ones(kLargeShape) * 2) + ones(3); }), "add:");
  CHECK(mean(y).item<float>() == 2);
}

TEST_CASE("an empty tensor from a scope can be filled after it") {
  const Tensor x = fused([] { return empty(kLargeShape); });
  x.fill_(3);
  CHECK(mean(x).item<float>() == 3);
}

TEST_CASE("hooks and branches see the values") {
  const Tensor x = ones(kLargeShape).requires_grad_();
  const Fuse fuse;
  const Tensor y = x * 3;
  float seen = 0;
  y.register_hook([&](const Tensor& gradient) { seen = mean(gradient).item<float>(); });
  sum(mean(y).item<float>() == 3 ? square(y) : y).backward();
  CHECK(seen == 6);
  CHECK(mean(x.grad()).item<float>() == 18);
}

TEST_CASE("a size beyond the machine fails at its op") {
  const Fuse fuse;
  CHECK_ERROR(ones({1 << 24, 1 << 24}), "out of memory");
}

TEST_CASE("when memory is short, ops fail as they do outside a scope" * doctest::test_suite("heavy")) {
  const Outcome outcome = in_child([] {
    set_num_threads(1);
    const Tensor weight = zeros({1 << 24}).requires_grad_();
    weight.set_grad(ones_like(weight));
    optim::RMSprop optimizer({weight}, {.lr = 0.1});
    limit_memory_to(32 << 20);
    {
      const Fuse fuse;
      const Tensor made = ones(kLargeShape);
      says([&] { made += sum(weight.grad() * 2); });
      std::printf("%g\n", mean(made).item<double>());
      says([&] { optimizer.step(); });
    }
    limit_memory_to(rlim_t{1} << 34);
    optimizer.step();
    std::printf("%.3f\n", mean(weight).item<double>());
  });
  CHECK(outcome.output == "out of memory: cannot allocate\n1\nout of memory: cannot allocate\n-1.000\n");
}

TEST_CASE("memory that goes while ops wait is an Error, and leaves nothing unwritten to read" *
          doctest::test_suite("heavy")) {
  const Outcome outcome = in_child([] {
    set_num_threads(1);
    const Tensor older = ones(kLargeShape);
    std::array<Tensor, 4> made;
    says([&] {
      const Fuse fuse;
      made[0] = ones({1 << 27});
      made[1] = sum(made[0]);
      older += made[1];
      made[2] = older * 2;
      made[3] = ones(kLargeShape) * 5;
      limit_memory_to(64 << 20);
    });
    for (const Tensor& x : {made[0], made[1], made[2], made[3], older})
      says([&] { std::printf("%g\n", mean(x).item<double>()); });
    says([&] { fused([&] { return made[2] + 1; }); });
  });
  const std::string lost = "out of memory: this tensor has\n";
  CHECK(outcome.output == "out of memory: cannot allocate\n" + lost + lost + lost + "5\n1\n" + lost);
}
