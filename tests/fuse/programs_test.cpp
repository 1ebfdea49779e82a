// Random programs give the same bits in a Fuse scope as op by op.
#include <random>

#include "fuse/fusing.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

// Works on a few matrices of one shape, of any dtype and strides. Each statement replaces or changes one.
class Program {
 public:
  Program(uint64_t seed, bool records) : choices_(seed), records_(records) {
    manual_seed(seed);
    constexpr std::array<int64_t, 8> kWidths{3, 8, 16, 37, 64, 130, 1024, 2500};
    cols_ = kWidths[below(kWidths.size())];
    rows_ = (6000 + integer(30'000)) / cols_ + 3;
    if (below(2) == 0) rows_ += -rows_ & 7;
    for (Tensor& x : matrices_) x = leaves_.emplace_back(randn({rows_, cols_}).requires_grad_(records)) * 1;
  }

  std::vector<Tensor> run() {
    for (size_t left = 5 + below(below(8) == 0 ? 200 : 30); left > 0; --left) {
      const size_t kind = below(20);
      if (kind < 15) {
        const Tensor result = expression(2);
        matrices_[below(matrices_.size())] = result;
      } else {
        kind < 19 ? write() : read();
      }
    }
    if (records_) differentiate();
    seen_.insert(seen_.end(), matrices_.begin(), matrices_.begin() + 2);
    matrices_ = {};
    return std::move(seen_);
  }

 private:
  size_t below(size_t limit) { return choices_() % limit; }
  int64_t integer(int64_t limit) { return static_cast<int64_t>(below(static_cast<size_t>(limit))); }
  Tensor positions(int64_t count, int64_t limit) { return randint(0, limit, {count}); }

  Tensor expression(int depth) {
    if (depth == 0) return matrices_[below(matrices_.size())];
    const Tensor x = expression(integer(depth + 1) == 0 ? 0 : depth - 1);
    switch (below(8)) {
      case 0:
        return of_one(x);
      case 1:
        return moved(x);
      case 2:
        return reduced(x);
      case 3:
        return below(2) == 0 ? indexed(x) : through_a_kernel(x.to(DType::Float32));
      default:
        return of_two(x, expression(depth - 1));
    }
  }

  Tensor of_one(const Tensor& x) {
    constexpr std::array kFloats{DType::Float16, DType::BFloat16, DType::Float32, DType::Float64};
    switch (below(7)) {
      case 0:
        return sin(x * 30);
      case 1:
        return relu(x) - 0.25;
      case 2:
        return x.to(kFloats[below(kFloats.size())]);
      case 3:
        return (x * 5).to(DType::Int32).to(DType::Float32) / 7 + (x > 0);
      case 4:
        return dropout(x, 0.3);
      case 5:
        return x.clone();
      default:
        return tanh(x);
    }
  }

  Tensor of_two(const Tensor& x, const Tensor& y) {
    switch (below(6)) {
      case 0:
        return tanh(x * y);
      case 1:
        return where(x > y, x, y * 0.5);
      case 2:
        return x / (abs(y) + 1);
      case 3:
        return (x - y[integer(rows_)]) * 0.7;
      case 4:
        return x * cos(y.narrow(1, integer(cols_), 1));
      default:
        return (x + y) * 0.7;
    }
  }

  Tensor moved(const Tensor& x) {
    const int64_t dim = integer(2);
    const int64_t cut = 1 + integer(x.size(dim) - 1);
    switch (below(6)) {
      case 0: {
        const Tensor padded = pad(x, {1, 1, 1, 1});
        const auto shifted = [&] {
          const Tensor rows = padded.narrow(0, integer(3), rows_);
          return rows.narrow(1, integer(3), cols_);
        };
        const Tensor first = shifted();
        return first - shifted();
      }
      case 1:
        return cat({-x.slice(dim, cut, x.size(dim)), x.slice(dim, 0, cut)}, dim);
      case 2:
        return x.transpose(0, 1).contiguous().transpose(0, 1);
      case 3:
        return sin(x.reshape({cols_, rows_})).reshape({rows_, cols_});
      case 4:
        return stack({x, -x}, 2).select(2, integer(2));
      default:
        return x.narrow(dim, cut, 1).expand({rows_, cols_}).clone();
    }
  }

  Tensor reduced(const Tensor& x) {
    const Dims dims = std::array{Dims{0}, Dims{1}, Dims{0, 1}}[below(3)];
    switch (below(4)) {
      case 0:
        return x - amax(x * 0.5, dims, {.keepdim = true});
      case 1:
        return x * rsqrt(mean(square(x), dims, {.keepdim = true}) + 0.1);
      case 2:  // whose partial sums overflow
        return x + tanh(mean(tanh(x.detach().to(DType::Float32)) * 3e38, dims, {.keepdim = true}) * 1e-38)
                       .to(x.dtype());
      default:
        return x + sin(sum(x * 3, dims, {.keepdim = true}));
    }
  }

  Tensor indexed(const Tensor& x) {
    const int64_t dim = below(4) == 0 ? 1 : 0;
    const int64_t size = x.size(dim);
    if (below(4) == 0) return gather(x, dim, randint(0, size, {rows_, cols_}));
    if (below(3) == 0) return index_select(x, dim, positions(size, size)) * 0.9;
    const int64_t count = size + integer(size);
    const Tensor source = positions(count, size);
    return index_add(x, dim, positions(count, size), index_select(x, dim, source) * 0.3);
  }

  Tensor through_a_kernel(const Tensor& x) {
    switch (below(5)) {
      case 0:
        return softmax(x, integer(2));
      case 1:
        return layer_norm(x, cols_);
      case 2:
        return relu(batch_norm(x, {}, {}, {.bias = randn(cols_), .training = true}));
      case 3:
        return sin(cumsum(x, 1));
      default: {
        const Tensor narrow = randn({cols_, 4});
        return tanh(matmul(matmul(x, narrow), randn({4, cols_})));
      }
    }
  }

  // In a recorded program, it writes to a copy, which nothing has saved.
  void write() {
    const Tensor source = expression(1);
    Tensor& target = matrices_[below(matrices_.size())];
    if (records_) target = target.clone();
    const int64_t dim = integer(2);
    const int64_t length = target.size(dim) - 1 - integer(2);
    const Tensor part = target.narrow(dim, integer(2), length);
    switch (below(7)) {
      case 0:
        return void(part += source.narrow(dim, integer(2), length));
      case 1:
        return void(part.copy_(target.narrow(dim, integer(2), length).clone()));
      case 2:
        return void(part.fill_(0.5));
      case 3:
        return void(target[integer(rows_)] = source[0].clone());
      case 4:
        return void(target.index_add_(0, positions(rows_, rows_), source * 0.1));
      case 5:
        return void(target *= cos(source));
      default:
        return void(target.copy_(source * 0.5));
    }
  }

  void read() {
    const Tensor x = expression(1).detach();
    if (below(2) == 0) return seen_.push_back(tensor(sum(x).item<double>(), {.dtype = DType::Float64}));
    if (x.dtype() != DType::Float32 || records_) return seen_.push_back(x[integer(rows_)].clone());
    float* const first = x.strided_data_ptr<float>();
    seen_.push_back(tensor(std::exchange(*first, 0.125F)));
  }

  void differentiate() {
    const Tensor loss = sum(sin(matrices_[0])) + mean(matrices_[1] * matrices_[2] + leaves_[0]);
    const bool goes_on = below(3) == 0;
    Tensor total;
    for (const Tensor& gradient : grad(loss, leaves_, {.create_graph = goes_on, .allow_unused = true})) {
      if (!gradient.defined()) continue;
      seen_.push_back(gradient.detach());
      if (gradient.requires_grad())
        total = total.defined() ? total + sum(square(gradient)) : sum(square(gradient));
    }
    if (!total.defined()) return;
    total.backward();
    for (const Tensor& leaf : leaves_)
      if (leaf.grad().defined()) seen_.push_back(leaf.grad());
  }

  std::mt19937_64 choices_;
  bool records_;
  int64_t rows_;
  int64_t cols_;
  std::array<Tensor, 4> matrices_;
  std::vector<Tensor> leaves_;
  std::vector<Tensor> seen_;
};

void check_programs(uint64_t first_seed, uint64_t count, bool records) {
  for (uint64_t seed = first_seed; seed < first_seed + count; ++seed) {
    INFO("seed ", seed);
    const auto run = [&] { return Program(seed, records).run(); };
    const std::vector<Tensor> expected = unfused(run);
    const ThreadCount threads(std::array{1, 2, 3, 7}[seed % 4]);
    if (seed % 3 == 0) cpu::empty_cache();  // which leaves chains less room
    const std::vector<Tensor> actual = fused(run);
    REQUIRE(actual.size() == expected.size());
    for (size_t i = 0; i < actual.size(); ++i)
      CHECK_MESSAGE(has_same_bits(actual[i], expected[i]), "result ", i);
  }
}

}  // namespace

TEST_CASE("random programs of views, writes, reads, reductions, draws and dtypes keep their bits") {
  uint64_t seed = 0;
  for_each_simd_target([&] { check_programs(seed += 1000, 24, false); });
}

TEST_CASE("so do their gradients of first and second order") {
  uint64_t seed = 0;
  for_each_simd_target([&] { check_programs(seed += 1000, 12, true); });
}

TEST_CASE("so do many more" * doctest::test_suite("heavy")) {
  check_programs(0, 400, false);
  check_programs(0, 150, true);
}
