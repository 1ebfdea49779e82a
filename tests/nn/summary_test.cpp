#include <gradus/nn/nn.h>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

struct Net : nn::Layer {
  nn::Sequential stem{nn::Conv2d(1, 4, 3), nn::BatchNorm2d(4), nn::Flatten()};
  nn::Linear head{16, 100};
  nn::Linear unused{1, 1};
  nn::ReLU act;
  Tensor scale = ones({1});
  GRADUS_MEMBERS(stem, head, unused, act, scale)

  Tensor forward(const Tensor& x) override { return act(head(act(stem(x)))) * scale; }
};

bool has(const std::string& text, const std::string& part) { return text.find(part) != std::string::npos; }

}  // namespace

TEST_CASE("a summary lists each module with its output and its own parameters, and changes nothing") {
  Net net;
  net.to(device());
  const TensorMap before = snapshot(net.state_dict());
  const Tensor x = ones({2, 1, 4, 4}, here());
  CHECK(nn::summary(net, x) ==
        "layer   type         output             parameters\n"
        "--------------------------------------------------\n"
        "        Net          [2, 100]                    1\n"
        "stem    Sequential   [2, 16]\n"
        "stem.0  Conv2d       [2, 4, 2, 2]               40\n"
        "stem.1  BatchNorm2d  [2, 4, 2, 2]                8\n"
        "stem.2  Flatten      [2, 16]\n"
        "head    Linear       [2, 100]                1,700\n"
        "unused  Linear                                   2\n"
        "act     ReLU         [2, 16] (2 calls)\n"
        "--------------------------------------------------\n"
        "1,751 parameters, 1,750 trainable, 0.01 MB\n");
  CHECK(has(nn::summary(net, x, {.depth = 1}), "stem    Sequential  [2, 16]                    48\nhead"));
  CHECK_ERROR(nn::summary(net, ones({2, 3, 4, 4}, here())), "in stem.0 (Conv2d)");
  CHECK(net.stem[1].is_training());
  check_same_state(net.state_dict(), before);
  CHECK(net(x).requires_grad());  // the hooks are gone
}

TEST_CASE("a summary counts a tied weight once") {
  const nn::Linear layer(2, 2);
  nn::Sequential twice(layer, layer);
  const std::string table = nn::summary(twice, ones({1, 2}));
  CHECK(has(table, "\n6 parameters"));
  CHECK_FALSE(has(table, "calls"));
}
