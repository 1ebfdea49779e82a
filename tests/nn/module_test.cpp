#include <gradus/nn/nn.h>

#include <cmath>
#include <map>

#include "support/state.h"
#include "support/tensors.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

struct Scale : nn::Layer {
  Tensor factor = ones({2}, {.requires_grad = true});
  nn::Buffer calls = zeros({}, {.dtype = DType::Int64});
  GRADUS_MEMBERS(factor, calls)

  Tensor forward(const Tensor& x) override { return x * factor; }
};

struct Everything : nn::Module {
  Scale plain;
  Tensor frozen = zeros({1});
  Tensor absent;
  std::vector<Scale> list{2};
  std::array<std::vector<Tensor>, 1> nested{{{ones({1})}}};
  std::optional<Scale> some = Scale();
  std::optional<Scale> none;
  std::unique_ptr<nn::Layer> unique = std::make_unique<Scale>();
  std::shared_ptr<Scale> null;
  GRADUS_MEMBERS(plain, frozen, absent, list, nested, some, none, unique, null)
};

struct Keyed : nn::Module {
  std::map<std::string, Scale> by_name{{"left", {}}};
  std::map<int, Tensor> by_number{{7, ones({1})}};
  std::vector<std::unique_ptr<nn::Layer>> owned;
  std::vector<Keyed> branches;
  GRADUS_MEMBERS(by_name, by_number, owned, branches)
};

class Shifted : public Scale {
 public:
  Shifted() = default;
  Shifted(const Shifted& other) : Scale(other), shift(other.shift.detach().clone()) {}

 private:
  Tensor shift = zeros({2}, {.requires_grad = true});
  GRADUS_MEMBERS(shift)
};

template <class Base>
struct WithExtra : Base {
  Tensor extra = ones({1});
  GRADUS_MEMBERS(extra)
};

struct Tied : nn::Module {
  nn::Linear encoder{2, 2, {.bias = false}};
  nn::Linear decoder{2, 2, {.bias = false}};
  GRADUS_MEMBERS(encoder, decoder)

  Tied() { decoder.weight = encoder.weight; }
};

}  // namespace

TEST_CASE("members are found through containers and pointers, a module's own parameters first") {
  Everything module;
  CHECK(names_of(module.named_parameters()) ==
        "frozen nested.0.0 plain.factor list.0.factor list.1.factor some.factor unique.factor");
  CHECK(names_of(module.named_modules()) == "plain list.0 list.1 some unique");
  CHECK(module.named_modules().front().second == &module);
  CHECK(module.parameters().at(2).is_same(module.plain.factor));
  CHECK(module.state_dict().size() == 12);
  CHECK(names_of(Keyed().named_parameters()) == "by_number.7 by_name.left.factor");
}

TEST_CASE("a derived module adds its members to those of its base") {
  const WithExtra<Shifted> module;
  CHECK(names_of(module.named_parameters()) == "factor shift extra");
  const Shifted shifted;
  CHECK(names_of(Shifted(shifted).named_parameters()) == "factor shift");

  WithExtra<nn::Sequential> sequence;
  sequence.append(Scale());
  CHECK(names_of(sequence.state_dict()) == "0.calls 0.factor extra");
}

TEST_CASE("a module can be moved, and its copies alias") {
  static_assert(std::is_nothrow_move_constructible_v<Everything>);
  std::vector<Everything> modules(1);
  const Tensor factor = modules[0].plain.factor;
  modules.resize(20);
  std::swap(modules[0], modules[7]);
  CHECK(modules[7].parameters().at(2).is_same(factor));

  const Scale original;
  Scale copy = original;
  copy.eval();
  CHECK(copy.factor.is_same(original.factor));
  CHECK_FALSE(original.is_training());
}

TEST_CASE("train and eval reach every module") {
  Everything module;
  CHECK(module.unique->is_training());
  for (const bool training : {false, true}) {
    module.train(training);
    for (const auto& [name, inner] : module.named_modules()) CHECK(inner->is_training() == training);
  }
}

TEST_CASE("to() converts behind every handle, and leaves integers alone") {
  Scale module;
  const Tensor handle = module.parameters().at(0);
  sum(module(ones({2}))).backward();
  module.to(DType::Float64);
  module.to(device());
  CHECK(handle.device() == device());
  CHECK(is_identical(handle.grad(), ones({2}, {.dtype = DType::Float64})));
  CHECK(module.calls.dtype() == DType::Int64);
  CHECK(module.calls.device() == device());

  module.zero_grad();
  CHECK_FALSE(handle.grad().defined());
  CHECK_ERROR(module.to(DType::Int32), "floating-point dtype, not int32");
}

TEST_CASE("to() names a parameter that is no leaf, and converts nothing") {
  Everything module;
  module.some->factor = module.some->factor * 2;
  CHECK_ERROR(module.to(DType::Float64), "'some.factor' is the result of an op");
  CHECK(module.frozen.dtype() == DType::Float32);
}

TEST_CASE("a buffer stays outside the graph") {
  const nn::Buffer buffer = ones({2}, {.requires_grad = true}) * 2;
  CHECK_FALSE(buffer.requires_grad());
}

TEST_CASE("a load copies the values into the module's own tensors") {
  nn::Linear layer(3, 2);
  layer.to(device());
  const Tensor handle = layer.weight;
  const TensorMap state{{"weight", ones({2, 3}, {.dtype = DType::Float64})}, {"bias", zeros({2})}};
  layer.load_state_dict(state);
  state.at("weight").zero_();
  CHECK(is_identical(handle, ones({2, 3})));
  CHECK(handle.requires_grad());
  CHECK_FALSE(layer.state_dict().at("weight").requires_grad());
}

TEST_CASE("a failed load lists every mismatch and changes nothing") {
  nn::Sequential net(nn::Linear(3, 2), nn::Linear(2, 1));
  const TensorMap before = snapshot(net.state_dict());
  const TensorMap state{
      {"0.weight", ones({2, 3})}, {"0.bias", ones({3})}, {"1.weight", Tensor{}}, {"2.weight", ones({1})}};
  CHECK_ERROR(net.load_state_dict(state),
              "load_state_dict: the state does not fit this Sequential, which is unchanged:\n"
              "  '0.bias' has the shape [3], not [2]\n  '1.weight' is undefined\n"
              "  '1.bias' is missing\n  '2.weight' is unexpected");
  CHECK_ERROR(net.load_state_dict(state, {.strict = false}), "'0.bias' has the shape");
  check_same_state(net.state_dict(), before);
}

TEST_CASE("a load that is not strict reports what it passed over") {
  nn::Linear layer(1, 1);
  const auto keys = layer.load_state_dict({{"bias", ones({1})}, {"other", ones({1})}}, {.strict = false});
  CHECK(keys.missing_keys == std::vector<std::string>{"weight"});
  CHECK(keys.unexpected_keys == std::vector<std::string>{"other"});
  CHECK(is_identical(layer.bias, ones({1})));
}

TEST_CASE("a module can load its own tensors under other names") {
  nn::Sequential net(nn::Linear(2, 2), nn::Linear(2, 2));
  net.to(device());
  TensorMap state = net.state_dict();
  std::swap(state.at("0.weight"), state.at("1.weight"));
  const TensorMap expected = snapshot(state);
  net.load_state_dict(state);
  check_same_state(net.state_dict(), expected);
}

TEST_CASE("backward through a weight that has been loaded since throws") {
  nn::Linear layer(2, 2);
  layer.to(device());
  const Tensor loss = sum(layer(ones({1, 2}, {.device = device(), .requires_grad = true})));
  layer.load_state_dict(nn::Linear(2, 2).state_dict());
  CHECK_ERROR(loss.backward(), "was changed in place");
}

TEST_CASE("a tied weight counts once, is saved under both names, and loads from either") {
  Tied module;
  module.to(DType::Float64);
  CHECK(names_of(module.named_parameters()) == "encoder.weight");
  CHECK(names_of(module.state_dict()) == "decoder.weight encoder.weight");
  module.load_state_dict({{"decoder.weight", eye(2)}});
  CHECK(is_close(module.encoder.weight, eye(2)));
}

TEST_CASE("names that share memory cannot be loaded with different values") {
  const nn::Linear layer(1, 1, {.bias = false});
  nn::Sequential twice(layer, layer);
  twice.to(device());
  const TensorMap before = snapshot(twice.state_dict());
  const auto state = [](double a, double b) {
    return TensorMap{{"0.weight", full({1, 1}, a)}, {"1.weight", full({1, 1}, b)}};
  };
  CHECK_ERROR(twice.load_state_dict(state(1, 2)),
              "'0.weight' shares its memory with '1.weight', but their values differ");
  CHECK_ERROR(twice.load_state_dict(state(1, 2), {.strict = false}), "their values differ");
  check_same_state(twice.state_dict(), before);
  twice.load_state_dict(state(std::nan(""), std::nan("")));
  twice.load_state_dict(state(3, 3));
  CHECK(layer.weight.item<double>() == 3);

  Tied views;
  views.decoder.weight = views.encoder.weight.detach().t();
  const Tensor values = arange(4.0).reshape({2, 2});
  CHECK_ERROR(views.load_state_dict({{"encoder.weight", values}, {"decoder.weight", values}}),
              "values differ");
  views.load_state_dict({{"encoder.weight", values}, {"decoder.weight", values.t()}});
  CHECK(equal(views.encoder.weight, values));
}

TEST_CASE("a load rounds to a narrower dtype, but refuses what is out of its range") {
  Scale layer;
  layer.to(DType::Float16);
  layer.to(device());
  CHECK_ERROR(
      layer.load_state_dict({{"factor", tensor({1.0, 1e5})}, {"calls", tensor(2.5)}}),
      "'factor' has float32 values that float16 cannot hold\n  'calls' has float32 values that int64 cannot");
  CHECK(layer.factor.to_vector<double>() == std::vector<double>{1, 1});
  layer.load_state_dict({{"factor", tensor({1.0001, -kInf})}, {"calls", tensor(2.0)}});
  CHECK(layer.factor.to_vector<double>() == std::vector<double>{1, -kInf});

  layer.calls = zeros({}, {.dtype = DType::Int32});
  CHECK_ERROR(layer.load_state_dict({{"calls", tensor(int64_t{1} << 40)}}, {.strict = false}),
              "int32 cannot hold");
  layer.calls = zeros({}, {.dtype = DType::Bool});
  layer.load_state_dict({{"factor", tensor({1, 2})}, {"calls", tensor(1)}});
  CHECK(layer.calls.item<bool>());
}

TEST_CASE("a module that contains itself, or hides a name of its base, is refused") {
  struct Loop : nn::Module {
    Loop* self = this;
    GRADUS_MEMBERS(self)
  };
  CHECK_ERROR(Loop().parameters(), "Loop: the member 'self' is a module that contains it");
  CHECK_ERROR(WithExtra<WithExtra<Scale>>().state_dict(), "two members of WithExtra are named 'extra'");
}
