// Layers give the same bits whether or not their ops run together.
#include "fuse/fusing.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

// The output, the gradients of two orders and the buffers.
std::vector<Tensor> results_of(nn::Layer& net, const Tensor& x) {
  std::vector<Tensor> leaves = net.parameters();
  leaves.push_back(x);
  const Tensor y = net(x);
  std::vector<Tensor> all = grad(sum(sin(y)), leaves, {.retain_graph = true});
  all.push_back(grad(sum(square(grad(sum(sin(y)), {x}, {.create_graph = true})[0])), {x})[0]);
  all.push_back(y);
  for (const auto& [name, value] : net.state_dict()) all.push_back(value);
  return all;
}

void check_same_bits(const nn::Sequential& original, const Tensor& x) {
  nn::Sequential net = nn::clone(original);
  nn::Sequential twin = nn::clone(original);
  const std::vector<Tensor> actual = fused([&] { return results_of(net, x); });
  const std::vector<Tensor> expected = unfused([&] { return results_of(twin, x); });
  for (size_t i = 0; i < expected.size(); ++i) CHECK(has_same_bits(actual[i], expected[i]));
}

}  // namespace

TEST_CASE("a norm and its activation give the bits of the two apart, in both layouts") {
  const Tensor row_major = randn({5, 12, 17, 23});
  const Tensor channels_last = randn({5, 17, 23, 12}).permute({0, 3, 1, 2});
  for (nn::Sequential net :
       {nn::Sequential(nn::BatchNorm2d(12), nn::ReLU()), nn::Sequential(nn::GroupNorm(3, 12), nn::SiLU())}) {
    for (const Tensor& parameter : net.parameters()) nn::init::normal_(parameter);
    for (const bool training : {true, false}) {
      net.train(training);
      for (const Tensor& x : {row_major, channels_last}) check_same_bits(net, x.detach().requires_grad_());
    }
  }
}

TEST_CASE("a hook sees the values between two layers") {
  nn::BatchNorm2d norm(12);
  nn::Sequential net(norm, nn::ReLU());
  const Tensor x = randn({5, 12, 17, 23});
  Tensor seen;
  net[1].register_forward_hook([&](nn::Layer&, const Tensor& input, const Tensor&) { seen = input; });
  net(x);
  CHECK(has_same_bits(seen, norm(x)));
}
