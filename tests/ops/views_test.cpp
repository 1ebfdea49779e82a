#include "support/tensors.h"

namespace gradus::testing {

TEST_CASE("views share their tensor's memory") {
  const Tensor x = zeros({2, 3, 4}, here());
  const std::vector<Tensor> views{x.reshape({-1, 2}),
                                  x.view(24),
                                  x.flatten(1),
                                  x.transpose(0, 2),
                                  x.permute({2, 0, 1}),
                                  x.unsqueeze(-1).squeeze(),
                                  x.expand({5, -1, -1, -1}),
                                  x.narrow(1, 1, 2),
                                  x.select(2, -1),
                                  x.slice(2, 1, 4, 2),
                                  x[1],
                                  x.detach(),
                                  x.contiguous()};
  x.fill_(1);
  for (const Tensor& shared : views) CHECK(is_identical(shared, ones_like(shared)));
}

TEST_CASE("clone copies, and so does a reshape that strides cannot express") {
  const Tensor x = counting({2, 3});
  const Tensor cloned = x.clone();
  const Tensor flat = x.t().reshape(6);
  const Tensor packed = x.t().contiguous();
  CHECK_ERROR(x.t().view(6), "needs a copy; use reshape");
  x.zero_();
  CHECK(holds(cloned, {{0, 1, 2}, {3, 4, 5}}));
  CHECK(holds(flat, {0, 3, 1, 4, 2, 5}));
  CHECK(holds(packed, {{0, 3}, {1, 4}, {2, 5}}));
  CHECK(packed.is_contiguous());
}

TEST_CASE("sizes and strides count from either end") {
  const Tensor x = zeros({2, 3, 4}, here()).transpose(0, 1);
  CHECK(x.size(-1) == 4);
  CHECK(x.stride(-2) == 12);
  CHECK(x.numel() == 24);
  CHECK_ERROR(x.size(3), "dimension 3 is out of range for the shape [3, 2, 4]");
  CHECK_ERROR(numbers(1).size(0), "a tensor of shape [] has no dimension 0");
}

TEST_CASE("slice clips its bounds as Python does") {
  const Tensor x = counting(5);
  CHECK(holds(x.slice(0, -2), {3, 4}));
  CHECK(holds(x.slice(0, -99, 99, 2), {0, 2, 4}));
  CHECK(holds(x.slice(0, 1, INT64_MAX, INT64_MAX), {1}));
  CHECK(x.slice(0, 4, 2).numel() == 0);
  CHECK(x.slice(0, 5).numel() == 0);
}

TEST_CASE("views of tensors with no dimensions or no elements") {
  CHECK(numbers(1).flatten().shape() == Shape{1});
  CHECK(numbers({1}).reshape({}).shape() == Shape{});
  CHECK(numbers(1).t().shape() == Shape{});
  CHECK(holds(cosine_similarity(numbers(2), numbers(-3), {.dim = 0}), -1));
  CHECK(zeros({0, 3}, here()).reshape({-1, 1, 3}).shape() == Shape{0, 1, 3});
  CHECK(zeros({0, 2, 3}, here()).flatten(1).shape() == Shape{0, 6});
  CHECK(zeros({1, 3}, here()).expand({0, 3}).shape() == Shape{0, 3});
}

TEST_CASE("overlapping views of one leaf add up their gradients") {
  const Tensor x = variable({1, 2, 3, 4});
  (sum(x.slice(0, 0, 3)) + sum(x.slice(0, 1) * 10) + x[1] * 100 + sum(x.expand({2, 4})) * 500).backward();
  CHECK(holds(x.grad(), {1001, 1111, 1011, 1010}));
}

TEST_CASE("elementwise ops keep the layout that they get") {
  const Tensor channels_last = randn({2, 5, 6, 3}, here()).permute({0, 3, 1, 2});
  const Tensor per_channel = ones({3, 1, 1}, here());
  CHECK(relu(channels_last).stride(1) == 1);
  CHECK((per_channel * channels_last).stride(1) == 1);
  CHECK(channels_last.to(DType::Float64).stride(1) == 1);
  CHECK(max_pool2d(channels_last, 2).stride(1) == 1);
  CHECK(batch_norm(channels_last, {}, {}, {.training = true}).stride(1) == 1);
}

TEST_CASE("resizing, flipping and slicing keep an image's layout, forward and backward") {
  const Tensor x = randn({2, 5, 6, 3}, here()).requires_grad_().permute({0, 3, 1, 2});
  for (const Tensor& y : {interpolate(x, {.scale_factor = 2}), flip(x, 3), roll(x, 1, 2),
                          interpolate(x, {.scale_factor = 2, .mode = Interpolation::Bilinear})}) {
    CHECK(y.stride(1) == 1);
    CHECK(grad(y, {x}, {.grad_outputs = {y.detach()}})[0].stride(1) == 1);
  }
}

TEST_CASE("each method is its free function") {
  const Tensor x = rand({3, 3}, here()) + 0.5;
  const std::vector<std::pair<Tensor, Tensor>> pairs{
      {(-x).abs(), abs(x)},
      {x.exp(), exp(x)},
      {x.log(), log(x)},
      {x.sqrt(), sqrt(x)},
      {x.square(), square(x)},
      {x.sin(), sin(x)},
      {x.cos(), cos(x)},
      {x.tanh(), tanh(x)},
      {x.sigmoid(), sigmoid(x)},
      {(x - 1).relu(), relu(x - 1)},
      {x.pow(1.5), pow(x, 1.5)},
      {x.clamp(0.8, 1.2), clamp(x, 0.8, 1.2)},
      {x.eq(x[0]), eq(x, x[0])},
      {x.matmul(x.t()), matmul(x, transpose(x, 0, 1))},
      {x[0].dot(x[1]), dot(x[0], x[1])},
      {x.softmax(0), softmax(x, 0)},
      {x.log_softmax(0), log_softmax(x, 0)},
      {x.sum(), sum(x)},
      {x.sum(0, {.keepdim = true}), sum(x, 0, {.keepdim = true})},
      {x.mean(1), mean(x, 1)},
      {x.mean(0, {.keepdim = true}), mean(x, 0, {.keepdim = true})},
      {x.max(), amax(x)},
      {x.min(), amin(x)},
      {x.max(1).values, amax(x, 1)},
      {x.min(0).indices, argmin(x, 0)},
      {x.argmax(), argmax(x)},
      {x.argmin(1), argmin(x, 1)}};
  for (size_t i = 0; i < pairs.size(); ++i) {
    CAPTURE(i);
    CHECK(is_identical(pairs[i].first, pairs[i].second));
  }
}

TEST_CASE("equal compares shapes and values") {
  CHECK(equal(numbers({1, 2}), numbers({1, 2})));
  CHECK_FALSE(equal(numbers({1, 2}), numbers({1, 3})));
  CHECK_FALSE(equal(numbers({1, 1}), numbers({1})));
  CHECK_FALSE(equal(numbers(kNan), numbers(kNan)));
}

TEST_CASE("cat joins a tensor of shape [0] to any other") {
  const Tensor seed = zeros(0, here()).requires_grad_();
  const Tensor x = counting({2, 3});
  CHECK(is_identical(cat({seed, x}), x));
  CHECK(is_identical(cat({seed, x, seed, x}, -1), cat({x, x}, 1)));
  CHECK(cat({seed, seed}).shape() == Shape(0));
  cat({seed, x}, 1).sum().backward();
  CHECK(seed.grad().shape() == Shape(0));
  CHECK_ERROR(cat({seed, x, x.t()}), "tensor 2 is [3, 2] and tensor 1 is [2, 3]");
}

TEST_CASE("circular padding wraps what a crop leaves") {
  const Tensor x = arange(5, here());
  const PadOptions circular{.mode = PadMode::Circular};
  CHECK(holds(pad(x, {-1, 2}, circular), {1, 2, 3, 4, 1, 2}));
  CHECK(holds(pad(x, {2, -1}, circular), {2, 3, 0, 1, 2, 3}));
  CHECK(holds(pad(x, {-1, -2}, circular), {1, 2}));
  CHECK_ERROR(pad(x, {-3, 3}, circular), "at most 2 positions");
}

TEST_CASE("ops that copy never share their input's memory") {
  const Tensor x = ones({1, 1}, here());
  for (const Tensor& copy : {repeat(x, {1, 1}), repeat(x, {3, 1}), repeat_interleave(x, 1), flip(x, {}),
                             roll(x, 0), diag(x), prod(x), tril(x)})
    copy.zero_();
  CHECK(holds(x, {{1}}));
}

TEST_CASE("allclose") {
  const Tensor x = numbers({1.0, kInf});
  CHECK(allclose(x, numbers({1.000001, kInf})));
  CHECK_FALSE(allclose(x, numbers({1.001, kInf})));
  CHECK_FALSE(allclose(x * kNan, x * kNan));
}

}  // namespace gradus::testing
