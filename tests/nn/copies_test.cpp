#include <gradus/nn/nn.h>
#include <gradus/ops/functional/checkpoint.h>

#include <atomic>
#include <thread>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

double value_of(nn::Layer& layer) { return layer(ones({1})).item<double>(); }

nn::Linear times(double factor) {
  nn::Linear layer(1, 1, {.bias = false});
  nn::init::constant_(layer.weight, factor);
  return layer;
}

struct Running : nn::Layer {
  nn::Buffer total = zeros({1});
  GRADUS_MEMBERS(total)
  Tensor forward(const Tensor& x) override { return total = total + x; }
};

struct Net : nn::Layer {
  nn::Linear head = times(2);
  std::vector<nn::Linear> extra;
  std::shared_ptr<nn::Layer> last = std::make_shared<nn::Identity>();
  double gain = 1;
  std::string name = "a name that is too long to be held in place";
  int calls = 0;
  GRADUS_MEMBERS(head, extra, last)
  GRADUS_EXCLUDE(calls)

  Tensor forward(const Tensor& x) override {
    ++calls;
    Tensor y = linear(x, head.weight);
    for (nn::Linear& layer : extra) y = layer(y);
    return gain * (*last)(y);
  }
};

struct Gain : nn::Layer {
  double gain = 1;
  Tensor forward(const Tensor& x) override { return gain * x; }
};

struct Counter : nn::Layer {
  nn::Linear inner = times(1);
  int calls = 0;
  GRADUS_MEMBERS(inner)
  Tensor forward(const Tensor& x) override { return inner(x) * ++calls; }
};

struct CountedList : std::vector<Tensor> {
  static inline int listings = 0;
  auto begin() { return ++listings, std::vector<Tensor>::begin(); }
};

struct Listed : nn::Layer {
  CountedList list;
  GRADUS_MEMBERS(list)
  Tensor forward(const Tensor& x) override { return x * x; }
};

struct Adapted : nn::Linear {
  explicit Adapted(const nn::Linear& base, double amount = 100) : nn::Linear(base), shift(amount) {}
  Tensor forward(const Tensor& x) override { return nn::Linear::forward(x) + shift; }
  double shift;
};

}  // namespace

TEST_CASE("a buffer that one copy assigns to is that of all") {
  Running layer;
  nn::Sequential model(layer, layer);
  CHECK(value_of(model) == 2);
  CHECK(layer.total.item<double>() == 2);
  layer.total = zeros({1});
  CHECK(model.state_dict().at("1.total").item<double>() == 0);
}

TEST_CASE("copies share the parameters and submodules that are assigned later") {
  Net net;
  Net copy = net;
  net.head.weight = full({1, 1}, 3.0);
  CHECK(value_of(copy) == 3);
  copy.head = times(5);
  net.extra.push_back(times(2));
  CHECK(value_of(net) == 10);
  CHECK(value_of(copy) == 10);
  copy.last = std::make_shared<Adapted>(times(1));
  CHECK(value_of(net) == 110);

  nn::LSTM lstm(1, 1);
  const nn::LSTM other = lstm;
  lstm.weights[0].bias_ih = zeros({4});
  CHECK(other.parameters()[2].is_same(lstm.weights[0].bias_ih));
}

TEST_CASE("an assignment outlives the copy that it was made in") {
  nn::Sequential model;
  {
    nn::Linear destroyed = times(1);
    nn::Linear moved = times(1);
    nn::Linear replaced = times(1);
    model.append(destroyed).append(moved).append(replaced);
    destroyed.weight = full({1, 1}, 2.0);
    moved.weight = full({1, 1}, 3.0);
    replaced.weight = full({1, 1}, 5.0);
    const nn::Linear elsewhere = std::move(moved);
    replaced = times(7);
  }
  CHECK(value_of(model) == 30);
}

TEST_CASE("copies that cannot agree are refused") {
  nn::Linear a = times(1);
  nn::Linear b = a;
  a.weight = ones({1, 1});
  b.weight = ones({1, 1});
  CHECK_ERROR(value_of(a), "two copies of a Linear were assigned different members");

  Net net;
  Net copy = net;
  copy.gain = 2;
  CHECK_ERROR(value_of(net), "a field was changed in one copy of a Net");

  Gain gain;
  nn::Sequential model(gain);
  CHECK(value_of(model) == 1);
  gain.gain = 2;
  CHECK_ERROR(value_of(model), "a field was changed in one copy of a Gain");

  nn::Sequential left_behind;
  {
    Net changed;
    left_behind.append(changed);
    changed.gain = 2;
  }
  CHECK_ERROR(value_of(left_behind), "a field was changed");

  nn::Sequential called;
  {
    Net changed;
    value_of(called.append(changed));
    changed.gain = 2;
  }
  CHECK_ERROR(value_of(called), "a field was changed");
}

TEST_CASE("a field may change in the one copy that is used") {
  Counter counter;
  nn::Sequential model(counter, nn::ReLU());
  CHECK(value_of(model) == 1);
  CHECK(value_of(model) == 2);
  CHECK(counter.parameters()[0].is_same(model.parameters()[0]));
  CHECK_ERROR(value_of(counter), "a field was changed in one copy of a Counter");
  CHECK_ERROR(nn::clone(counter), "a field was changed");
  CHECK(value_of(model) == 3);
  counter.calls = 10;
  CHECK_ERROR(value_of(model), "a field was changed");

  Gain gain;
  nn::Sequential annealed(gain);
  annealed.at<Gain>(0).gain = 5;
  CHECK(value_of(annealed) == 5);
  CHECK_ERROR(value_of(gain), "a field was changed");
}

TEST_CASE("what a call changes in a passing copy goes with it") {
  std::vector<Counter> blocks(2);
  for (int round = 0; round < 2; ++round) {
    for (Counter block : blocks) CHECK(value_of(block) == 1);
    const Tensor loss = sum(checkpoint(blocks[0], checkpoint(blocks[0], ones({1}))));
    blocks[0].zero_grad();
    loss.backward();
    CHECK(blocks[0].inner.weight.grad().item<double>() == 2);
  }
  CHECK(value_of(blocks[0]) == 1);
  auto captured = [block = blocks[1]]() mutable { return value_of(block); };
  CHECK(captured() == 1);
  CHECK(captured() == 2);
}

TEST_CASE("a Sequential may grow while its other copies are not used") {
  nn::Sequential model(times(2));
  nn::Sequential outer(model, nn::ReLU());
  CHECK(value_of(outer) == 2);
  nn::Sequential longer = model;
  longer.append(times(3));
  CHECK(value_of(longer) == 6);
  CHECK_ERROR(value_of(model), "a layer was appended to one copy of a Sequential");
  CHECK_ERROR(outer.state_dict(), "a layer was appended");
}

TEST_CASE("the work on a module's copies grows linearly with their number") {
  const auto listings_for = [](int count) {
    Listed layer;
    nn::Sequential model;
    CountedList::listings = 0;
    Tensor x = ones({1}, {.requires_grad = true});
    for (int i = 0; i < count; ++i) x = checkpoint(layer, x);
    sum(x).backward();
    for (int i = 0; i < count; ++i) model.append(layer);
    value_of(model);
    model.parameters();
    return CountedList::listings;
  };
  CHECK(listings_for(1600) < 5 * listings_for(400));
}

TEST_CASE("many copies still share what one is assigned") {
  std::vector<nn::Linear> layers(100, times(1));
  nn::Sequential model;
  for (const nn::Linear& layer : layers) model.append(layer);
  CHECK(value_of(model) == 1);
  layers[50].weight = full({1, 1}, 2.0);
  CHECK(value_of(model) == 0x1p100);
  model.at<nn::Linear>(50).weight = full({1, 1}, 3.0);
  CHECK(value_of(layers[20]) == 3);
}

TEST_CASE("a Lambda that points to the module that was copied, moved or cloned is refused") {
  struct Small : nn::Layer {
    nn::Linear inner = times(2);
    nn::Sequential all{nn::Lambda([this](const Tensor& x) { return inner(x); })};
    GRADUS_MEMBERS(inner, all)
    Tensor forward(const Tensor& x) override { return all(x); }
  } small;
  CHECK(value_of(small) == 2);
  Small twin = nn::clone(small);
  CHECK_ERROR(value_of(twin), "the Lambda 'all.0' has captured `this`");
  Small copy = small;
  CHECK_ERROR(value_of(copy), "has captured `this`");
  nn::Sequential moved{Small()};
  CHECK_ERROR(value_of(moved), "has captured `this`");
  CHECK(value_of(small) == 2);

  Small large;
  large.all = nn::Sequential(
      nn::Lambda([a = 1.0, b = 2.0, self = &large](const Tensor& x) { return self->inner(x) * a * b; }));
  CHECK(value_of(large) == 4);
  twin = nn::clone(large);
  CHECK_ERROR(value_of(twin), "has captured `this`");

  large.all = nn::Sequential(nn::Lambda(large.inner));
  twin = nn::clone(large);
  nn::init::constant_(twin.inner.weight, 5);
  CHECK(value_of(twin) == 5);
}

TEST_CASE("a module that has been moved, or whose copies are gone, may change its fields") {
  std::vector<Net> nets{Net(), Net()};
  nets.resize(20);
  std::swap(nets[0], nets[1]);
  nets[0].gain = 3;
  nn::Sequential model(std::move(nets[0]), Gain());
  model.at<Gain>(1).gain = 5;
  CHECK(value_of(model) == 30);
}

TEST_CASE("threads may make, move, call and drop copies of one module") {
  const Net net;
  std::atomic<int> right = 0;
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i)
    threads.emplace_back([&] {
      for (int round = 0; round < 50; ++round) {
        Net copy = net;
        Net moved = std::move(copy);
        right += value_of(moved) == 2 ? 1 : 0;
      }
    });
  for (std::thread& thread : threads) thread.join();
  CHECK(right == 200);
}

TEST_CASE("a module is never sliced, but may be extended") {
  nn::Linear layer = times(2);
  Adapted first(layer);
  Adapted second(layer, 200);
  layer.weight = full({1, 1}, 3.0);
  CHECK(value_of(first) == 103);
  CHECK(value_of(second) == 203);

  CHECK_ERROR(layer = Adapted(times(1)), "Adapted cannot be assigned to one of the class Linear");
  CHECK_ERROR(layer = first, "Adapted cannot be assigned to one of the class Linear");
  CHECK_ERROR(layer = nn::LazyLinear(1), "LazyLinear cannot be assigned to one of the class Linear");
  CHECK_ERROR(static_cast<nn::Linear&>(first) = layer, "Linear cannot be assigned to");
  CHECK(value_of(layer) == 3);

  std::vector<nn::Linear> layers{first};
  layers.reserve(10);
  CHECK_ERROR(value_of(layers[0]), "this Linear is a sliced copy, and has lost what the class Adapted adds");
  CHECK_ERROR(layers[0].state_dict(), "sliced copy");
  CHECK_ERROR(nn::Sequential(static_cast<nn::Linear&>(first)), "sliced copy");
}

TEST_CASE("a clone has the same class and values, and shares nothing") {
  Net net;
  net.gain = 3;
  net.extra.push_back(times(5));
  net.last = std::make_shared<nn::Sequential>(Gain(), Running(), nn::Residual(nn::ReLU()));
  net.head.register_forward_hook([](nn::Layer&, const Tensor&, const Tensor& y) { return y; });
  net.register_forward_hook([](nn::Layer&, const Tensor&, const Tensor& y) { return y + 1; });
  Net twin = nn::clone(nn::clone(net));
  CHECK(value_of(twin) == 61);
  CHECK(value_of(net) == 61);

  twin.eval();
  twin.gain = 7;
  twin.head = times(0);
  twin.register_forward_hook([](nn::Layer&, const Tensor&, const Tensor& y) { return -y; });
  for (const auto& [name, values] : twin.state_dict()) values.zero_();
  CHECK(value_of(net) == 121);
  for (const auto& [name, module] : net.named_modules()) CHECK(module->is_training());
}

TEST_CASE("a clone keeps ties, frozen weights, dtypes, devices and modes, and draws no random number") {
  const nn::BatchNorm1d twice(2);
  nn::Sequential model(nn::Embedding(2, 2), twice, twice, nn::Linear(2, 2), nn::LazyLinear(1));
  model.at<nn::Linear>(3).weight = model.at<nn::Embedding>(0).weight;
  model.at<nn::Linear>(3).bias.requires_grad_(false);
  model.to(DType::Float64);
  model.to(device());
  model[1].eval();
  manual_seed(1);
  nn::Sequential twin = nn::clone(model);
  const Tensor drawn = rand({1});
  manual_seed(1);
  CHECK(equal(drawn, rand({1})));

  check_same_state(twin.state_dict(), model.state_dict());
  CHECK(names_of(twin.named_parameters()) == names_of(model.named_parameters()));
  for (const auto& [name, parameter] : twin.named_parameters()) {
    CHECK(parameter.requires_grad() == (name != "3.bias"));
    CHECK(parameter.device() == device());
  }
  CHECK((twin.is_training() && !twin[1].is_training()));
  twin[1].train();
  CHECK((twin[2].is_training() && !twice.is_training()));
  twin.at<nn::BatchNorm>(1).bias = {};
  CHECK((!twin.at<nn::BatchNorm>(2).bias.defined() && twice.bias.defined()));
  twin(integers({0, 1}));
  CHECK(model.at<nn::Linear>(4).weight.numel() == 0);
}

TEST_CASE("a clone reaches through base classes and lambdas") {
  nn::Linear inner = times(2);
  inner.requires_grad_(false);
  const nn::Sequential model(nn::Lambda{inner}, Adapted(inner));
  const std::shared_ptr<nn::Layer> lambda = nn::clone(model[0]);
  const std::shared_ptr<nn::Layer> adapted = nn::clone(nn::clone(model[1]));
  nn::init::zeros_(inner.weight);
  CHECK(value_of(*lambda) == 2);
  CHECK(value_of(*adapted) == 102);
}

TEST_CASE("what cannot be cloned is refused, and the original stays as it was") {
  struct Pointing : nn::Module {
    nn::Linear* layer = nullptr;
    GRADUS_MEMBERS(layer)
  } pointing;
  struct Referring : nn::Module {
    explicit Referring(Tensor& outside) : weight(outside) {}
    Tensor& weight;
    GRADUS_MEMBERS(weight)
  };
  nn::Linear layer = times(1);
  const Tensor weight = layer.weight;
  pointing.layer = &layer;
  CHECK_ERROR(nn::clone(pointing), "the member 'layer' of a Pointing is a pointer");
  CHECK_ERROR(nn::clone(Referring(layer.weight)), "lists a reference");
  CHECK_ERROR(nn::clone(std::shared_ptr<nn::Layer>(std::make_shared<Gain>())),
              "a Gain is only known by a base");
  CHECK(layer.weight.is_same(weight));
}

TEST_CASE("the layers of a transformer stack are clones, with what was changed in the first") {
  nn::TransformerEncoderLayer layer(4, 2, {.dim_feedforward = 4});
  layer.linear1.requires_grad_(false);
  layer.linear2 = nn::Linear(4, 4, {.bias = false});
  const nn::TransformerEncoder encoder(layer, 2);
  CHECK(encoder.parameters().size() == 2 * layer.parameters().size());
  CHECK_FALSE(encoder.layers[1].linear1.weight.requires_grad());
}
