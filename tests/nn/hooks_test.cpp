#include <gradus/nn/nn.h>

#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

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
