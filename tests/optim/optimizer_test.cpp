#include <gradus/nn/layers/lazy.h>
#include <gradus/optim/optim.h>

#include <cmath>

#include "optim/each_optimizer.h"
#include "support/state.h"

using namespace gradus;
using namespace gradus::testing;

namespace {

Tensor leaf(const Tensor& values) { return values.detach().to(device()).clone().requires_grad_(); }

// Takes steps down sum(x^4) for each of `used`.
void descend(optim::Optimizer& optimizer, const std::vector<Tensor>& used, int steps = 1) {
  for (int step = 0; step < steps; ++step) {
    optimizer.zero_grad();
    for (const Tensor& x : used) sum(square(square(x))).backward();
    optimizer.step();
  }
}

// One of each kind, with all of its state in use.
template <class Kind>
Kind with_state(const std::vector<Tensor>& parameters) {
  if constexpr (std::is_same_v<Kind, optim::SGD>) {
    return Kind(parameters, {.lr = 0.01, .momentum = 0.9, .dampening = 0.2, .weight_decay = 0.1});
  } else {
    return Kind(parameters, {.lr = 0.01, .betas = {0.8, 0.6}, .weight_decay = 0.1, .amsgrad = true});
  }
}

}  // namespace

#define EACH_OPTIMIZER(name) TEST_CASE_TEMPLATE(name, Kind, optim::SGD, optim::Adam, optim::AdamW)

TEST_CASE("first steps match the rules worked by hand") {
  const Tensor a = leaf(tensor(1.0));
  optim::SGD sgd({a}, {.lr = 0.125, .momentum = 0.5});
  descend(sgd, {a}, 2);  // the gradients are 4 and 0.5, so the momenta are 4 and 2.5
  CHECK(a.item<double>() == 0.1875);

  const Tensor b = leaf(tensor({2.0, -3.0}));
  optim::AdamW adam({b}, {.lr = 0.1, .weight_decay = 1});
  descend(adam, {b});  // shrinks by a tenth, and moves by lr
  CHECK(is_close(b, tensor({1.7, -2.6})));
}

EACH_OPTIMIZER("a parameter without a gradient keeps its value, its state and its count of steps") {
  const Tensor busy = leaf(rand({3}));
  const Tensor rare = leaf(rand({3}));
  const Tensor alone = leaf(rare);
  Kind both = with_state<Kind>({busy, rare});
  Kind single = with_state<Kind>({alone});
  for (int round = 0; round < 3; ++round) {
    descend(both, {busy}, 2);
    CHECK_FALSE(rare.grad().defined());
    descend(both, {busy, rare});
    descend(single, {alone});
    CHECK(is_identical(rare, alone));
  }
  CHECK(is_identical(both.state_dict().at("state.0.step"), tensor(9)));
  CHECK(is_identical(both.state_dict().at("state.1.step"), tensor(3)));
}

EACH_OPTIMIZER("one step serves parameters of any dtype and layout") {
  const Tensor start = rand({5, 7}, {.device = device()});
  const std::vector<Tensor> parameters{leaf(start),
                                       leaf(start.to(DType::Float64)),
                                       leaf(start.t().contiguous().t()),
                                       stack({start, start}, 2).select(2, 1).requires_grad_(),
                                       leaf(start.to(DType::BFloat16)),
                                       leaf(zeros({0, 3}))};
  Kind optimizer = with_state<Kind>(parameters);
  descend(optimizer, parameters, 3);
  CHECK_FALSE(equal(parameters[0], start));
  for (const size_t i : {1, 2, 3}) CHECK(is_close(parameters[i], parameters[0]));
  CHECK(is_close(parameters[4], parameters[0], 0.02));
}

EACH_OPTIMIZER("the state follows its parameter to another dtype and device") {
  const Tensor moved = rand({4}, {.requires_grad = true});
  const Tensor stayed = leaf(moved);
  Kind optimizer = with_state<Kind>({moved, stayed});
  descend(optimizer, {moved, stayed}, 2);
  detail::convert_in_place(moved, DType::Float64, device());
  descend(optimizer, {moved, stayed}, 2);
  CHECK(is_close(moved, stayed));
  for (const auto& [key, value] : optimizer.state_dict())
    if (key.starts_with("state.0.") && value.dim() == 1) CHECK(value.dtype() == DType::Float64);
}

EACH_OPTIMIZER("backward through a weight that has been stepped since throws") {
  const Tensor x = leaf(ones({2}));
  Kind optimizer({x});
  const Tensor stale = sum(sin(x));
  descend(optimizer, {x});
  CHECK_ERROR(stale.backward(), "sin");
}

EACH_OPTIMIZER("a loaded optimizer goes on exactly as the saved one, options included") {
  const Tensor x = leaf(rand({2, 3}));
  Kind saved = with_state<Kind>({x, leaf(ones({1}))});
  descend(saved, {x}, 3);
  const Tensor y = leaf(x);
  Kind loaded({y, leaf(ones({1}))});
  loaded.load_state_dict(saved.state_dict());
  descend(saved, {x}, 3);
  descend(loaded, {y}, 3);
  CHECK(is_identical(y, x));
  check_same_state(loaded.state_dict(), saved.state_dict());
}

TEST_CASE("a step leaves alone the state that was saved before it, and the one that was loaded") {
  for_each_optimizer([](const std::string& /*name*/, const MakeOptimizer& make) {
    const std::vector<Tensor> parameters{leaf(rand({3})), leaf(rand({3}).to(DType::Float16))};
    optim::Optimizer optimizer = make(parameters);
    descend(optimizer, parameters);
    const TensorMap saved = optimizer.state_dict();
    const TensorMap expected = snapshot(saved);
    descend(optimizer, parameters);
    check_same_state(saved, expected);
    optimizer.load_state_dict(saved);
    descend(optimizer, parameters);
    check_same_state(saved, expected);
  });
}

TEST_CASE("a lazy weight's first step is the first after it has grown") {
  for_each_optimizer([](const std::string& /*name*/, const MakeOptimizer& make) {
    nn::LazyLinear layer(2);
    layer.to(device());
    optim::Optimizer early = make({layer.weight});
    descend(early, {layer.weight});
    layer(ones({3}, here()));
    const Tensor twin = leaf(layer.weight);
    optim::Optimizer late = make({twin});
    descend(early, {layer.weight});
    descend(late, {twin});
    CHECK(is_identical(layer.weight, twin));
    check_same_state(early.state_dict(), late.state_dict());
  });
}

TEST_CASE("the keys of a state") {
  const Tensor x = leaf(ones({2}));
  auto sgd = with_state<optim::SGD>({x});
  auto adam = with_state<optim::Adam>({x});
  descend(sgd, {x});
  descend(adam, {x});
  CHECK(names_of(sgd.state_dict()) ==
        "param_groups.0.dampening param_groups.0.lr param_groups.0.momentum param_groups.0.nesterov "
        "param_groups.0.params param_groups.0.weight_decay state.0.momentum_buffer state.0.step");
  CHECK(names_of(adam.state_dict()) ==
        "param_groups.0.amsgrad param_groups.0.beta1 param_groups.0.beta2 param_groups.0.eps "
        "param_groups.0.lr param_groups.0.params param_groups.0.weight_decay "
        "state.0.exp_avg state.0.exp_avg_sq state.0.max_exp_avg_sq state.0.step");
}

TEST_CASE("a failed load lists every mismatch and leaves the optimizer as it was") {
  const Tensor x = leaf(ones({2}));
  optim::Adam optimizer({x});
  descend(optimizer, {x});
  const TensorMap before = snapshot(optimizer.state_dict());
  TensorMap state = before;
  state["param_groups.0.lr"] = tensor(0.5);
  state["param_groups.0.beta2"] = tensor(1.0);
  state["param_groups.0.initial_lr"] = tensor(kNan);
  state["master_params.0"] = zeros({4});
  state["state.0.exp_avg"] = zeros({3});
  state["state.1.step"] = tensor(1);
  state.erase("state.0.exp_avg_sq");
  for (const char* problem : {"in group 0, beta2 is 1", "'state.0.exp_avg' has the shape [3], not [2]",
                              "'state.0.exp_avg_sq' is missing", "'state.1.step' is unexpected",
                              "'param_groups.0.initial_lr' is nan", "'master_params.0' has the shape [4]"})
    CHECK_ERROR(optimizer.load_state_dict(state), problem);
  CHECK_ERROR(optimizer.load_state_dict(optim::SGD({x}).state_dict()), "does not fit this Adam");
  check_same_state(optimizer.state_dict(), before);
}

TEST_CASE("each group has options of its own") {
  const Tensor a = leaf(tensor(1.0));
  const Tensor b = leaf(tensor(1.0));
  optim::SGD optimizer({a, a}, {.lr = 0.125});  // listed twice, stepped once
  optimizer.add_param_group({b}, {.lr = 1});
  optimizer.set_lr(0.0625, 1);
  descend(optimizer, {a, b});
  CHECK(is_identical(stack({a, b}), tensor({0.5, 0.75})));
  CHECK(is_identical(optimizer.state_dict().at("param_groups.1.params"), tensor({1})));

  optimizer.set_lr(0.5);
  optimizer.set_option("momentum", 0.9, 0);
  CHECK(optimizer.lr(0) == 0.5);
  CHECK(optimizer.lr(1) == 0.5);
  CHECK(optimizer.option("momentum", 1) == 0);

  CHECK_ERROR(optimizer.set_option("nesterov", 1), "nesterov needs momentum");
  CHECK(optimizer.option("nesterov", 0) == 0);
  CHECK_ERROR(optimizer.add_param_group({b}, {}), "is in another group already");
  CHECK_ERROR(optimizer.set_lr(0.1, 2), "group 2 is out of range for 2 groups");
  CHECK_ERROR(optimizer.set_option("beta1", 0.9), "no option 'beta1', only dampening, lr,");
}

TEST_CASE("optimizers refuse bad parameters and options") {
  const Tensor x = leaf(ones({2}));
  CHECK_ERROR(optim::SGD(std::vector<Tensor>{}), "GRADUS_MEMBERS");
  CHECK_ERROR(optim::SGD({x, Tensor{}}), "parameter 1 is undefined");
  CHECK_ERROR(optim::SGD({x * 0.1}), "parameter 0, of shape [2], is the result of an op");
  CHECK_ERROR(optim::SGD({ones({1}).expand({3})}), "is an expanded view");
  const Tensor counts = integers({1});
  counts.set_grad(integers({1}));
  CHECK_ERROR(optim::SGD({counts}).step(), "the int64 parameter [1] has a gradient");
  CHECK_ERROR(optim::SGD({x}, {.lr = -1}), "SGD: lr is -1");
  CHECK_ERROR(optim::SGD({x}, {.nesterov = true}), "nesterov needs momentum");
  CHECK_ERROR(optim::Adam({x}, {.eps = NAN}), "Adam: eps is nan");
  CHECK_ERROR(optim::AdamW({x}, {.betas = {1, 0.9}}), "AdamW: beta1 is 1, but must be below 1");
}
