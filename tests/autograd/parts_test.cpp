// What reading parts of tensors and broadcast products give, and what they cost.
#include <gradus/autograd/observer.h>
#include <gradus/core/cuda.h>

#include <functional>

#include "support/tensors.h"

namespace gradus::testing {
namespace {

/// The bytes that `work` takes, however briefly: the sum of the peaks between the starts and ends of its ops.
int64_t bytes_made_by(detail::FunctionRef<void()> work) {
  struct Counter final : detail::Observer {
    void scope_began(detail::ScopeKind /*kind*/, std::string_view /*name*/) noexcept override { count(); }
    void scope_ended() noexcept override { count(); }
    void run_backward(const detail::Node& /*node*/, std::span<const detail::Route> /*routes*/,
                      detail::FunctionRef<void()> closure) override {
      count();
      closure();
    }
    void count() {
      const MemoryStats stats = device().is_cpu() ? cpu::memory_stats() : cuda::memory_stats();
      bytes += stats.peak_allocated_bytes - std::exchange(in_use, stats.allocated_bytes);
      device().is_cpu() ? cpu::empty_cache() : cuda::empty_cache();
    }
    int64_t in_use = 0;
    int64_t bytes = 0;
  } counter;
  counter.count();
  counter.bytes = 0;
  work();
  counter.count();
  return counter.bytes;
}

using Reader = std::function<Tensor(const Tensor&, int64_t)>;

std::vector<Reader> row_readers() {
  return {[](const Tensor& x, int64_t i) { return x[i]; },
          [](const Tensor& x, int64_t i) { return narrow(x, 1, i, 1); },
          [](const Tensor& x, int64_t i) {
            return x[{Range{1}, i}];
          },
          [](const Tensor& x, int64_t i) {
            return x[Range{i + 1, i, -1}];
          },
          [](const Tensor& x, int64_t i) {
            return x[integers({i, i})];
          },
          [](const Tensor& x, int64_t i) {
            return x[{Range{1}, integers({i})}];
          },
          [](const Tensor& x, int64_t i) {
            return x[{integers({i, 0}), integers({1, i})}];
          },
          [](const Tensor& x, int64_t i) { return x[arange(x.size(0), here()) == i]; },
          [](const Tensor& x, int64_t i) {
            return gather(x, 0, integers({{i, 0}}));
          },
          [](const Tensor& x, int64_t i) { return index_select(x, 1, integers({i})); },
          [](const Tensor& x, int64_t i) { return embedding(integers({i}), x); },
          [](const Tensor& x, int64_t i) { return diagonal(x, i); }};
}

Tensor sum_of_squared_rows(const Reader& read, const Tensor& x, int64_t rows) {
  Tensor total = sum(square(read(x, 0)));
  for (int64_t i = 1; i < rows; ++i) total = total + sum(square(read(x, i)));
  return total;
}

}  // namespace

TEST_CASE("reading rows in a loop costs their size and a few whole gradients, at any order") {
  constexpr int64_t kSide = 400;
  for (const DType dtype : {DType::Float32, DType::BFloat16}) {
    const Tensor x = ones({kSide, kSide}, here(dtype)).t().requires_grad_();
    for (const Reader& read : row_readers()) {
      const int64_t bytes = bytes_made_by([&] {
        const Tensor slope = grad(sum_of_squared_rows(read, x, 20), {x}, {.create_graph = true})[0];
        grad(slope, {x}, {.grad_outputs = {x}});
      });
      CHECK(bytes < 7 * kSide * kSide * 4);
    }
  }
}

TEST_CASE("parts that overlap have the right gradients of first and second order") {
  const Tensor x = random_variable({3, 3}, DType::Float64);
  for (const Reader& read : row_readers()) {
    const auto loss = [&](const std::vector<Tensor>& in) {
      return sum(in[0]) * sum_of_squared_rows(read, in[0].t(), 2) +
             square(sum_of_squared_rows(read, in[0], 2));
    };
    CHECK(gradcheck(loss, {x}));
    CHECK(gradcheck([&](const auto& in) { return grad(loss(in), in, {.create_graph = true})[0]; }, {x}));
  }
}

TEST_CASE("subscripts read and write the same places whatever the strides") {
  const Tensor dense = counting({3, 4, 5});
  const Tensor mask = dense[{ellipsis, 0}] % 2 == 0;
  const Tensor rows = integers({{2}, {-3}});
  const Tensor cols = integers({1, 3});
  const std::vector<std::vector<Subscript>> cases{{mask},
                                                  {mask, Range{.step = -2}},
                                                  {rows, cols},
                                                  {rows, Range{3, 0, -2}, cols},
                                                  {Range{.step = -1}, newaxis, cols, cols},
                                                  {Range{1}, 2, Range{.step = -3}}};
  const Tensor permuted = permute(permute(dense, {2, 1, 0}).contiguous(), {2, 1, 0});
  const Tensor gapped = slice(repeat_interleave(dense, 2, 1), 1, 0, INT64_MAX, 2);
  for (const auto& subscripts : cases) {
    const Tensor places = index(dense, subscripts);
    const Tensor marked = scatter(flatten(dense), 0, flatten(places).to(DType::Int64), flatten(-places));
    for (const Tensor& x : {dense, permuted, gapped}) {
      CHECK(is_identical(index(x, subscripts), places));
      CHECK(is_identical(flatten(index_put(x, subscripts, -places)), marked));
    }
    const auto put = [&](const std::vector<Tensor>& in) { return index_put(in[0], subscripts, in[1]); };
    CHECK(gradcheck(put, {random_variable({3, 4, 5}, DType::Float64), random_variable({}, DType::Float64)}));
  }
  CHECK(holds(index(dense, cases[3]), {{{56, 46}, {58, 48}}, {{16, 6}, {18, 8}}}));
  CHECK(holds(index(dense, cases[5]), {{34, 31}, {54, 51}}));
}

TEST_CASE("indexing makes no index and no copy of the source's size") {
  constexpr int64_t kSide = 1024;  // so that the allocator rounds nothing up
  const Tensor x = zeros({kSide, kSide}, here(DType::UInt8));
  const Tensor few = integers({1, 5});
  CHECK(bytes_made_by([&] { x.t()[{few, few}]; }) < 10'000);
  CHECK(bytes_made_by([&] { flatten(x).view({-1, 1})[{few, few * 0}]; }) < 10'000);
  CHECK(bytes_made_by([&] { index_put(x, {few, few}, 1); }) < kSide * kSide + 10'000);
  CHECK(bytes_made_by([&] { index_put(x, {Range{1, 3}}, 1); }) < kSide * kSide + 10'000);
  CHECK(bytes_made_by([&] { index_put(x, {x == 0}, 1); }) < 2 * kSide * kSide + 10'000);
}

TEST_CASE("a long mask finds its positions piece by piece") {
  const Tensor x = arange(200'000, here());
  CHECK(holds(x[x % 65'536 == 0], {0, 65'536, 131'072, 196'608}));
}

TEST_CASE("a broadcast product holds no factor and no gradient once for each example") {
  const std::vector<std::pair<Shape, Shape>> cases{{{64, 64}, {50, 64, 2}},
                                                   {{50, 2, 64}, {1, 64, 64}},
                                                   {{3, 1, 64, 64}, {3, 50, 64, 1}},
                                                   {{20, 1, 2, 256}, {20, 256, 2}},
                                                   {{4096}, {50, 4096, 1}}};
  for (const auto& [left, right] : cases) {
    const Tensor a = random_variable(left);
    const Tensor b = random_variable(right);
    Tensor y;
    std::vector<Tensor> found;
    const int64_t bytes = bytes_made_by([&] {
      y = matmul(a, b);
      found = grad(y, {a, b}, {.grad_outputs = {y.detach()}});
    });
    CHECK(bytes < 5 * 4 * (a.numel() + b.numel() + y.numel()));
    const Tensor terms = a.dim() == 1 ? unsqueeze(a, -1) * b : unsqueeze(a, -1) * unsqueeze(b, -3);
    const Tensor expected = sum(terms, -2);
    const std::vector<Tensor> gradients = grad(expected, {a, b}, {.grad_outputs = {y.detach()}});
    CHECK(y.is_contiguous());
    CHECK(is_close(y, expected));
    CHECK(is_close(found[0], gradients[0]));
    CHECK(is_close(found[1], gradients[1]));
  }
}

TEST_CASE("einsum finds a cheap order, and repeats no operand that broadcasts") {
  const Tensor tall = random_variable({500, 2});
  const Tensor vector = random_variable(500);
  Tensor y;
  CHECK(bytes_made_by([&] { sum(y = einsum("ij,kj,k", {tall, tall, vector})).backward(); }) < 100'000);
  CHECK(is_close(y, matmul(tall, matmul(vector, tall))));
  const Tensor matrix = random_variable({1, 64, 64});
  const Tensor batch = random_variable({100, 64});
  CHECK(bytes_made_by([&] { sum(y = einsum("bij,bj->bi", {matrix, batch})).backward(); }) < 300'000);
  CHECK(is_close(y, linear(batch, matrix[0])));
}

}  // namespace gradus::testing
