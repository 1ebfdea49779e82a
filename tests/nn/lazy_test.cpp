#include <gradus/nn/nn.h>
#include <gradus/optim/optim.h>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

nn::Sequential lazy_net() { return {nn::LazyConv2d(4, 3, {.groups = 2}), nn::Flatten(), nn::LazyLinear(5)}; }
nn::Sequential plain_net() { return {nn::Conv2d(6, 4, 3, {.groups = 2}), nn::Flatten(), nn::Linear(16, 5)}; }

}  // namespace

TEST_CASE(
    "lazy layers train as plain ones do, under an optimizer and a conversion from before the first input") {
  const Tensor x = randn({2, 6, 4, 4}, here(DType::Float64));
  nn::Sequential lazy = lazy_net();
  nn::Sequential plain = plain_net();
  std::vector<optim::Adam> optimizers;
  for (nn::Sequential* net : {&lazy, &plain}) {
    optimizers.emplace_back(net->parameters());
    net->to(DType::Float64);
    net->to(device());
  }
  nn::Sequential copy = lazy;
  copy(x);
  plain.load_state_dict(lazy.state_dict());
  const TensorMap start = snapshot(lazy.state_dict());
  sum(lazy(x) + plain(x)).backward();
  for (optim::Adam& optimizer : optimizers) optimizer.step();
  check_same_state(lazy.state_dict(), plain.state_dict());
  CHECK_FALSE(equal(start.at("0.weight"), lazy.state_dict().at("0.weight")));
  CHECK_ERROR(lazy(randn({2, 6, 5, 5}, here(DType::Float64))), "in 2 (LazyLinear)");
}

TEST_CASE("a lazy layer starts within 1 / sqrt(fan_in), and stays frozen if it was") {
  nn::LazyLinear layer(1000);
  layer.weight.requires_grad_(false);
  layer(ones({100}));
  for (const Tensor& parameter : layer.parameters()) CHECK(is_close(max(parameter), tensor(0.1), 2e-3));
  CHECK_FALSE(layer.weight.requires_grad());
  CHECK(layer.bias.requires_grad());
}

TEST_CASE("an optimizer that stepped before the first input starts its state again") {
  nn::LazyLinear layer(3);
  optim::Adam optimizer({layer.weight});
  sum(square(layer.weight)).backward();
  optimizer.step();
  sum(layer(ones({50}))).backward();
  optimizer.step();
  CHECK(is_close(optimizer.state_dict().at("state.0.exp_avg"), full({3, 50}, 0.1)));
}

TEST_CASE("lazy layers take their width from a state, unless the load fails") {
  nn::Sequential lazy = lazy_net();
  const TensorMap state = plain_net().state_dict();
  TensorMap wrong = state;
  wrong["2.weight"] = zeros({7, 16});
  CHECK_ERROR(lazy.load_state_dict(wrong), "'2.weight' has the shape [7, 16], not [5, 16]");
  CHECK(lazy.parameters()[0].numel() == 0);

  lazy.load_state_dict(state);
  lazy(ones({1, 6, 4, 4}));
  check_same_state(lazy.state_dict(), state);
  wrong["2.weight"] = zeros({5, 17});
  CHECK_ERROR(lazy.load_state_dict(wrong), "not [5, 16]");
}

TEST_CASE("a first input that cannot be measured leaves a lazy layer waiting") {
  nn::LazyConv2d conv(4, 1, {.groups = 2});
  CHECK_ERROR(conv(ones({3, 3})), "is not [N, C, H, W]");
  CHECK_ERROR(conv(ones({3, 2, 2})), "cannot be split into 2 groups");
  CHECK(conv(ones({8, 2, 2})).shape() == Shape{4, 2, 2});
  CHECK_ERROR(nn::LazyLinear(2)(tensor(1.0)), "has no features");
}

TEST_CASE("a bias that was given values before the first input keeps them") {
  nn::Sequential net(nn::LazyLinear(2), nn::LazyLinear(2), nn::LazyLinear(2), nn::LazyLinear(2));
  const auto bias = [&](int64_t index) -> Tensor& { return net.at<nn::Linear>(index).bias; };
  nn::init::zeros_(bias(0));
  bias(1) = full({2}, 3.0, {.requires_grad = true});
  net.load_state_dict({{"2.bias", ones({2})}}, {.strict = false});
  net.load_state_dict(snapshot(net.state_dict()));
  net.to(DType::Float64);
  net.to(device());
  net(ones({3}, here(DType::Float64)));
  CHECK(cat({bias(0), bias(1), bias(2)}).to_vector<double>() == std::vector<double>{0, 0, 3, 3, 1, 1});
  CHECK(all(bias(3) != 0).item<bool>());
}

TEST_CASE("to initialise a weight that has no size yet is an error") {
  nn::LazyLinear linear(2);
  nn::init::xavier_uniform_(linear.weight);
  CHECK_ERROR(linear(ones({3})), "the lazy weight [2, 0] was initialised or written to before it had a size");
  CHECK_ERROR(linear.to(DType::Float64), "before it had a size");
  CHECK_ERROR(nn::clone(linear), "before it had a size");
  nn::LazyConv2d conv(2, 1);
  conv.weight.detach().zero_();
  CHECK_ERROR(conv(ones({1, 2, 2})), "before it had a size");

  linear.weight = ones({2, 3});
  CHECK(linear(ones({3})).to_vector<double>() == std::vector<double>{3, 3});
}
