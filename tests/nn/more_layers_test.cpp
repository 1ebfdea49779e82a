// Layers with weights are checked against PyTorch's in tests/reference.
#include <gradus/nn/nn.h>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

TEST_CASE("each activation and shaping layer is its op") {
  const Tensor x = 4 * randn({2, 3, 4, 6}, here());
  CHECK(is_identical(nn::ReLU6()(x), relu6(x)));
  CHECK(is_identical(nn::Mish()(x), mish(x)));
  CHECK(is_identical(nn::SELU()(x), selu(x)));
  CHECK(is_identical(nn::Hardsigmoid()(x), hardsigmoid(x)));
  CHECK(is_identical(nn::Hardswish()(x), hardswish(x)));
  CHECK(is_identical(nn::GLU()(x), glu(x, -1)));
  CHECK(is_identical(nn::GELU({.approximate = Approximate::Tanh})(x), gelu(x, {Approximate::Tanh})));
  CHECK(is_identical(nn::LeakyReLU({.negative_slope = 0.2})(x), leaky_relu(x, {0.2})));
  CHECK(is_identical(nn::ELU({.alpha = 2})(x), elu(x, {2})));
  CHECK(is_identical(nn::Softplus({.beta = 2})(x), softplus(x, {2})));
  CHECK(is_identical(nn::Hardtanh({.max_val = 3})(x), clamp(x, -1, 3)));
  CHECK(is_identical(nn::Reshape({-1, 12})(x), x.reshape({12, 12})));
  CHECK(is_identical(nn::Unflatten(-1, {2, -1})(x), x.reshape({2, 3, 4, 2, 3})));
  CHECK(is_identical(nn::Permute({0, 2, 3, 1})(x), x.permute({0, 2, 3, 1})));
  CHECK(is_identical(nn::Lambda([](const Tensor& t) { return t + 1; })(x), x + 1));
  CHECK(nn::Upsample({.scale_factor = 2})(x).shape() == Shape{2, 3, 8, 12});
}

TEST_CASE("new layers start as PyTorch's do") {
  const nn::Embedding embedding(100, 100, {.padding_idx = -2});
  CHECK(is_identical(embedding.weight[98], zeros({100})));
  CHECK(is_close(stddev(embedding.weight), tensor(1.0), 0.05));
  CHECK(holds(nn::PReLU(2).weight, {0.25, 0.25}));
  CHECK(holds(cat(nn::GroupNorm(1, 2).parameters()), {1, 1, 0, 0}));
  // A transposed convolution's fan_in counts its output channels.
  CHECK(is_close(max(nn::ConvTranspose2d(100, 4, 5).weight), tensor(0.1), 2e-3));
  CHECK(is_close(max(nn::Conv1d(20, 100, 5).weight), tensor(0.1), 2e-3));
}

TEST_CASE("Dropout2d drops whole channels, and only in training") {
  nn::Dropout2d layer;
  const Tensor x = ones({4, 50, 3, 3}, here());
  const Tensor y = layer(x);
  CHECK(is_identical(amin(y, {2, 3}), amax(y, {2, 3})));
  CHECK(holds(stack({min(y), max(y)}), {0, 2}));
  layer.eval();
  CHECK(is_identical(layer(x), x));
}

TEST_CASE("Residual adds its body to the input or to a shortcut") {
  nn::Linear body(3, 2);
  nn::Linear shortcut(3, 2, {.bias = false});
  nn::Residual block(body, shortcut);
  block.to(device());
  const Tensor x = randn({4, 3}, here());
  CHECK(is_identical(nn::Residual(nn::Tanh())(x), x + tanh(x)));
  CHECK(is_identical(block(x), shortcut(x) + body(x)));
  CHECK(names_of(block.named_parameters()) == "body.weight body.bias shortcut.weight");
  CHECK_ERROR(nn::Residual{body}(x), "the body gives [4, 2], but the input is [4, 3]; pass a shortcut");
  CHECK_ERROR(block(x.t()), "in body (Linear)");
}

TEST_CASE("hooks see and replace a layer's input and output, on all of its copies, until removed") {
  nn::ReLU layer;
  nn::Sequential model(layer, nn::Identity());
  std::vector<Tensor> seen;
  auto negating = layer.register_forward_pre_hook([](nn::Layer& /*self*/, const Tensor& x) { return -x; });
  layer.register_forward_hook([](nn::Layer& /*self*/, const Tensor& x, const Tensor& y) { return x + y; });
  nn::ForwardHookHandle once;
  once = layer.register_forward_hook([&](nn::Layer& self, const Tensor& /*x*/, const Tensor& y) {
    CHECK(&self == &model[0]);
    once.remove();
    seen.push_back(y);
  });
  CHECK(holds(model(numbers({1, -2})), {-1, 4}));
  negating.remove();
  negating.remove();
  CHECK(holds(model(numbers({1, -2})), {2, -2}));
  REQUIRE(seen.size() == 1);
  CHECK(holds(seen[0], {-1, 4}));
}

TEST_CASE("a frozen module gets no gradients until it is thawed") {
  nn::Sequential model(nn::Linear(2, 2), nn::Linear(2, 1));
  model.to(device());
  for (const bool trains : {false, true}) {
    model[0].requires_grad_(trains);
    sum(model(ones({2}, here()))).backward();
    CHECK(model.at<nn::Linear>(0).bias.grad().defined() == trains);
    CHECK(model.at<nn::Linear>(1).bias.grad().defined());
  }
}

TEST_CASE("check_parameters lists the leaves that are not among the parameters") {
  struct Forgetful : nn::Layer {
    nn::Linear listed{3, 4};
    nn::Linear forgotten{4, 2};
    GRADUS_MEMBERS(listed)
    GRADUS_EXCLUDE(forgotten)
    Tensor forward(const Tensor& x) override { return forgotten(listed(x)); }
  } net;
  const Tensor loss = sum(net(ones({5, 3})));
  CHECK_ERROR(nn::check_parameters(loss, net.parameters()),
              "GRADUS_MEMBERS?\n  float32 [2, 4], input 1 of linear\n  float32 [2], input 2 of linear");
  CHECK_NOTHROW(nn::check_parameters(loss, nn::Sequential(net.listed, net.forgotten).parameters()));
  CHECK_ERROR(nn::check_parameters(loss.detach(), net.parameters()), "has no graph");
}

TEST_CASE("new layers refuse bad arguments") {
  CHECK_ERROR(nn::Embedding(-1, 2), "cannot have -1 vectors");
  CHECK_ERROR(nn::Embedding(3, 2, {.padding_idx = 3}), "padding_idx 3 is out of range for 3 vectors");
  CHECK_ERROR(nn::PReLU(0), "cannot have 0 slopes");
  CHECK_ERROR(nn::GroupNorm(4, 6), "6 channels cannot be split into 4 groups");
  CHECK_ERROR(nn::Conv1d(2, 2, 0), "Conv1d: the kernel size [0]");
  CHECK_ERROR(nn::ConvTranspose2d(2, 3, 1, {.groups = 2}), "ConvTranspose2d: 2 input and 3 output channels");
  CHECK_ERROR(nn::Dropout2d(1.5), "Dropout2d: the probability 1.5");
  CHECK_ERROR(nn::Lambda(nullptr), "the function is empty");
  CHECK_ERROR(nn::Residual(nullptr, nullptr), "the pointer to the body is null");
  CHECK_ERROR(nn::Unflatten(1, {4, -1})(ones({2, 6})), "dimension 1 of [2, 6] cannot be split into [4, -1]");
  CHECK_ERROR(nn::Unflatten(1, {-1, -1})(ones({2, 6})), "cannot be split into [-1, -1]");
}
