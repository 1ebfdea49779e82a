// What runs together, and the memory that this saves.
#include <cmath>

#include "fuse/fusing.h"

using namespace gradus;
using namespace gradus::testing;

TEST_CASE("a chain of ops is one pass") {
  const Tensor x = randn(kLargeShape);
  CHECK(passes_of([&] { return exp(x * 2 + x); }) == "1 Mul Add Exp");
  CHECK(passes_of([&] { return (x.to(DType::BFloat16) * 2).to(DType::Float64); }) == "1 copy Mul copy");
}

TEST_CASE("broadcasts, slices and joins do not break a chain") {
  const Tensor x = randn(kLargeShape);
  const Tensor row = x[0];
  const Tensor column = x.narrow(1, 0, 1);
  CHECK(passes_of([&] { return relu((x + row) * column); }) == "1 Add Mul Relu");
  CHECK(passes_of([&] {
          const Tensor y = sin(x);
          return abs(cat({-y.slice(1, 100, 202), y.slice(1, 0, 100)}, 1));
        }) == "1 Sin Neg copy copy Abs");
}

TEST_CASE("a chain may start at a gather or a norm, and end in a reduction or a scatter") {
  const Tensor x = randn({500, 64});
  const Tensor edges = randint(0, 500, {3000});
  const Tensor sums = zeros_like(x);
  CHECK(passes_of([&] {
          return sums.index_add_(0, edges, index_select(x, 0, edges) * 2);
        }).ends_with("gather Mul scatter"));
  CHECK(passes_of([&] { return sum(square(x - 1)); }) == "1 Sub Square reduce");
  CHECK(passes_of([&] { return x * rsqrt(mean(square(x), 1, {.keepdim = true})); }) ==
        "1 Square reduce Rsqrt Mul");
  const Tensor variance = ones(64);
  CHECK(passes_of([&] { return relu(batch_norm(x, x[0], variance)); }) == "1 batch_norm Relu");
}

TEST_CASE("tall products run within a chain, and give the same bits") {
  for (const DType dtype : {DType::Float32, DType::Float64})
    for (const int64_t rows : {517, 1000})
      for (const int64_t width : {16, 45, 130}) {
        const Tensor x = randn({rows, 40}, {.dtype = dtype}).narrow(1, 3, 33);
        const Tensor first = randn({width, 33}, {.dtype = dtype});
        const Tensor bias = randn(width, {.dtype = dtype});
        const Tensor last = randn({2, width}, {.dtype = dtype});
        const auto perceptron = [&] {
          return linear(tanh(linear(x * 2, first, bias)), last, bias.narrow(0, 0, 2));
        };
        CHECK(passes_of(perceptron) == "1 Mul matmul Tanh matmul");
        CHECK(has_same_bits(fused(perceptron), perceptron()));
      }
}

TEST_CASE("a product waits for the whole of its second factor") {
  const Tensor x = randn({300, 128});
  const auto body = [&] {
    const Tensor y = sin(x);
    return matmul(y, y.narrow(0, 172, 128)) + y;
  };
  CHECK(has_same_bits(fused(body), body()));
}

TEST_CASE("small ops between large ones do not break a chain") {
  const Tensor x = randn(kLargeShape);
  Tensor total;
  CHECK(passes_of([&] {
          const Tensor y = sin(x);
          total = sum(y) * 2;
          return cos(y);
        }) == "1 Mul, 1 Sin reduce Cos");
  CHECK(is_identical(total, sum(sin(x)) * 2));
}

TEST_CASE("a sum of NaNs of both signs is the same NaN in the scope and outside it") {
  for (const DType dtype : {DType::Float32, DType::Float64})
    for (const Dims& dims : {Dims{0}, Dims{1}, Dims{0, 1}}) {
      const Tensor nans = full(kLargeShape, std::nan(""), {.dtype = dtype});
      const Tensor mixed = where(rand(kLargeShape) > 0.5, nans, -nans);
      const auto body = [&] { return sum(mixed * 1, dims); };
      CHECK(has_same_bits(unfused(body), sum(nans, dims)));
      CHECK(has_same_bits(fused(body), sum(nans, dims)));
    }
}

TEST_CASE("a product waits too, so the temporaries before it are gone when it runs") {
  const Tensor x = randn({256, 256});
  const int64_t bytes = x.numel() * 4;
  const auto body = [&] { return matmul(exp(x * 2 + 1), x); };
  CHECK(peak_of([&] { fused(body); }) <= peak_of(body) - 2 * bytes);
}

TEST_CASE("a result that nothing holds gets no memory") {
  const Tensor x = randn({512, 512});
  const int64_t of_a_number = peak_of([] { return zeros({}); });
  CHECK(peak_of([&] { fused([&] { return sum(exp(x * 2 + 1)); }); }) == of_a_number);
  CHECK(peak_of([&] { fused([&] { return exp(x * 2 + 1); }); }) == x.numel() * 4);
}

TEST_CASE("the peak of memory does not rise") {
  const auto check = [](const auto& body) {
    CHECK(peak_of([&] { fused(body); }) <= peak_of([&] { unfused(body); }));
  };
  std::vector<Tensor> all(20);
  for (Tensor& x : all) x = randn(kLargeShape);
  check([&] {
    for (Tensor& x : all) x = x + 1;
  });
  check([&] {
    for (Tensor& x : all)
      x = tensor(std::vector<float>(static_cast<size_t>(sin(x).numel()), 1)).view(kLargeShape);
  });
  nn::Sequential net(nn::Conv2d(3, 16, 3), nn::BatchNorm2d(16), nn::ReLU(), nn::Conv2d(16, 16, 3),
                     nn::SiLU());
  const Tensor images = randn({4, 3, 40, 40});
  check([&] {
    mean(square(net(images))).backward();
    net.zero_grad();
  });
}

TEST_CASE("results of few bytes do not pile up in the queue") {
  const Tensor x = randn({9000}).to(DType::Float16);
  const auto body = [&] {
    Tensor y = x;
    for (int i = 0; i < 50; ++i) y = where(y > 0, y * 0.5, -y);
  };
  CHECK(peak_of([&] { fused(body); }) <= peak_of(body));
}

TEST_CASE("a small tensor that is made meanwhile does not end a chain") {
  const Tensor x = randn({512, 32});
  CHECK(passes_of([&] {
          Tensor y = x * 2;
          y = y + exp(tensor(std::vector<float>(32, 1)));
          return y;
        }) == "1 Mul Add");
}

TEST_CASE("backward and Sequential fuse by themselves") {
  const Tensor x = randn({512, 512});
  nn::Sequential net{nn::Tanh(), nn::Sigmoid(), nn::ReLU()};
  CHECK(peak_of([&] { net(x); }) == x.numel() * 4);

  const Tensor leaf = x.clone().requires_grad_();
  const auto peak_of_backward = [&] {
    const Tensor loss = sum(erf(leaf));
    return peak_of([&] { grad(loss, {leaf}); });
  };
  CHECK(peak_of_backward() < unfused(peak_of_backward));
}

TEST_CASE("composed ops, optimizers and fit fuse by themselves") {
  const Tensor x = randn({512, 512});
  CHECK(peak_of([&] { l1_loss(x, x); }) < x.numel());

  const Tensor weight = x.clone().requires_grad_();
  weight.set_grad(x);
  optim::RMSprop optimizer({weight});
  optimizer.step();
  CHECK(peak_of([&] { optimizer.step(); }) < x.numel());

  struct Wide : nn::Layer {
    Tensor forward(const Tensor& input) override {
      const Tensor rows = input.expand({4, 1 << 16});
      return mean(exp(rows * 2 + 1), 1, {.keepdim = true}) * scale;
    }
    Tensor scale = ones(1).requires_grad_();
    GRADUS_MEMBERS(scale)
  } model;
  optim::SGD sgd(model.parameters(), {.lr = 1e-3});
  data::DataLoader loader(data::TensorDataset(zeros({4, 1}), zeros({4, 1})), {.batch_size = 4});
  const auto loss = [](const Tensor& y, const Tensor& target) { return mse_loss(y, target); };
  const auto train = [&] { train::fit(model, loss, sgd, loader, {.epochs = 1, .verbose = false}); };
  CHECK(peak_of(train) < unfused([&] { return peak_of(train); }));
}

TEST_CASE("the profiler says what ran the queue") {
  const Tensor x = randn(kLargeShape);
  const train::Profiler profiler;
  fused([&] {
    sum(x * 2).item<float>();
    Tensor y = x;
    for (int i = 0; i < 300; ++i) y = y + 1;
  });
  for (const char* cause : {"a read", "a full queue", "the scope's end"})
    CHECK(std::ranges::count(profiler.scopes(), std::string("Fuse: run by ") + cause,
                             &train::ProfileEntry::name) == 1);
}
