#include <gradus/gradus.h>

#include <cmath>

#include "support/state.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

bool is_fused(const Tensor& y) { return to_dot(y).find("batch_norm_relu") != std::string::npos; }

Tensor images() { return randn({3, 5, 4, 6}, {.device = device(), .requires_grad = true}); }

nn::BatchNorm2d drawn_norm(bool affine = true) {
  manual_seed(3);
  nn::BatchNorm2d norm(5, {.affine = affine});
  for (const Tensor& parameter : norm.parameters()) nn::init::normal_(parameter);
  norm.to(device());
  return norm;
}

struct NegatedNorm : nn::BatchNorm2d {
  using BatchNorm2d::BatchNorm2d;
  Tensor forward(const Tensor& x) override { return -BatchNorm2d::forward(x); }
};

struct NegatedReLU : nn::ReLU {
  Tensor forward(const Tensor& x) override { return -relu(x); }
};

void check_against_separate_ops(bool affine, bool training, bool create_graph) {
  nn::BatchNorm2d norm = drawn_norm(affine);
  nn::BatchNorm2d twin = drawn_norm(affine);
  nn::Sequential net(norm, nn::ReLU());
  net.train(training);
  twin.train(training);
  const Tensor x = images();
  const Tensor seed = images().detach();
  const auto results = [&](const Tensor& y, std::vector<Tensor> leaves) {
    leaves.push_back(x);
    std::vector<Tensor> all = grad(sum(square(y + seed)), leaves, {.create_graph = create_graph});
    if (create_graph) all.push_back(grad(sum(square(all.back())), {x})[0]);
    all.push_back(y);
    return all;
  };
  const Tensor y = net(x);
  CHECK(is_fused(y));
  const std::vector<Tensor> actual = results(y, net.parameters());
  const std::vector<Tensor> expected = results(relu(twin(x)), twin.parameters());
  for (size_t i = 0; i < expected.size(); ++i) CHECK(is_close(actual[i], expected[i]));
  check_same_state(norm.state_dict(), twin.state_dict());
}

}  // namespace

TEST_CASE("batch norm and ReLU in a Sequential give what the two ops give") {
  for (const bool affine : {true, false})
    for (const bool training : {true, false})
      for (const bool create_graph : {false, true})
        check_against_separate_ops(affine, training, create_graph);
}

TEST_CASE("no gradient passes a fused ReLU whose float16 output underflowed to 0") {
  nn::BatchNorm2d norm(1);
  nn::init::constant_(norm.weight, 0x1p-20);
  nn::Sequential net(norm, nn::ReLU());
  net.to(device());
  net.eval();
  const Tensor x = tensor({0x1p-6, 1.0}, {DType::Float16, device(), true}).view({2, 1, 1, 1});
  for (const bool create_graph : {false, true}) {
    const Tensor y = net(x);
    REQUIRE(is_fused(y));
    CHECK(y.to_vector<double>() == std::vector{0.0, 0x1p-20});
    CHECK(grad(sum(y), {x}, {.create_graph = create_graph})[0].to_vector<double>() ==
          std::vector{0.0, 0x1p-20});
  }
}

TEST_CASE("a ReLU joins a batch norm at the end of nested Sequentials") {
  nn::BatchNorm2d norm = drawn_norm();
  nn::Sequential net(nn::Sequential(nn::Tanh(), nn::Sequential(nn::Sigmoid(), norm)), nn::ReLU(), nn::Tanh());
  const Tensor x = images();
  CHECK(is_fused(net(x)));
  CHECK(is_identical(net(x), tanh(relu(norm(sigmoid(tanh(x)))))));
  CHECK(is_identical(nn::Sequential(nn::Sequential(), nn::ReLU())(x), relu(x)));
  CHECK_ERROR(net(x[0]), "in 0.1.1 (BatchNorm2d): batch_norm: the input [5, 4, 6] is not [N, C, H, W]");
}

TEST_CASE("a NaN passes through batch norm and ReLU, and so does its gradient") {
  nn::Sequential net(drawn_norm(), nn::ReLU());
  net.eval();
  const Tensor x = full({1, 5, 2, 2}, NAN, {.device = device(), .requires_grad = true});
  CHECK(all(isnan(net(x))).item<bool>());
  CHECK(is_close(grad(sum(net(x)), {x})[0], grad(sum(net[0](x)), {x})[0]));
}

TEST_CASE("the bias of a fused batch norm may change before backward") {
  nn::BatchNorm2d norm = drawn_norm();
  const Tensor x = images();
  const Tensor fused = nn::Sequential(norm, nn::ReLU())(x);
  const Tensor apart = relu(norm(x));
  nn::init::constant_(norm.bias, 100);
  CHECK(is_close(grad(sum(fused), {x})[0], grad(sum(apart), {x})[0]));
}

TEST_CASE("hooks see the values between batch norm and ReLU") {
  nn::BatchNorm2d norm = drawn_norm();
  nn::Sequential net(nn::Sequential(nn::Identity(), norm), nn::ReLU());
  const Tensor x = images();
  for (nn::Layer* layer : {static_cast<nn::Layer*>(&norm), &net[0], &net[1]}) {
    Tensor seen;
    auto handle = layer->register_forward_hook([&](nn::Layer&, const Tensor& input, const Tensor& output) {
      seen = layer == &net[1] ? input : output;
    });
    CHECK_FALSE(is_fused(net(x)));
    handle.remove();
    CHECK(is_identical(seen, norm(x)));
  }
}

TEST_CASE("a subclass of batch norm or ReLU keeps its own forward") {
  nn::BatchNorm2d norm(5);
  const Tensor x = randn({3, 5, 4, 6});
  CHECK(is_identical(nn::Sequential(NegatedNorm(5), nn::ReLU())(x), relu(-norm(x))));
  CHECK(is_identical(nn::Sequential(norm, NegatedReLU())(x), -relu(norm(x))));
}

TEST_CASE("anomaly mode sees batch norm and ReLU apart") {
  const DetectAnomaly detect;
  CHECK_FALSE(is_fused(nn::Sequential(drawn_norm(), nn::ReLU())(images())));
}
