// The workloads of peers/pytorch_steps.py. A step is zero_grad, forward, loss, backward and the
// optimizer's update, in float32, on one fixed random batch.
#include "harness.h"
#include "models.h"

namespace bench {
namespace {

using namespace gradus;

template <class Optimizer, class Options>
Step trainer(Sequential model, const Options& options, const Tensor& x, const Tensor& labels) {
  model.to(device());
  auto optimizer = std::make_shared<Optimizer>(model.parameters(), options);
  return [=]() mutable {
    optimizer->zero_grad();
    cross_entropy(flatten(model(x), 0, -2), labels).backward();
    optimizer->step();
  };
}

Step with_adam(const Sequential& model, const Shape& input, int64_t classes) {
  return trainer<optim::Adam>(model, optim::AdamOptions{.lr = 1e-4}, noise(input),
                              integers(classes, input[0]));
}

Step with_sgd(const Sequential& model, const Shape& input, int64_t classes) {
  return trainer<optim::SGD>(model, optim::SGDOptions{.lr = 1e-4, .momentum = 0.9}, noise(input),
                             integers(classes, input[0]));
}

// Predicts one of 256 tokens at each position.
template <class Optimizer, class Options>
Step on_tokens(const Sequential& model, const Options& options, const Shape& shape) {
  return trainer<Optimizer>(model, options, integers(256, shape), integers(256, shape.numel()));
}

// 1,000 ops on four numbers, forward and backward: the cost of the graph itself.
Step chain() {
  return [x = noise(4).requires_grad_(), w = noise(4).requires_grad_()] {
    x.set_grad({});
    w.set_grad({});
    Tensor y = x;
    for (int i = 0; i < 500; ++i) y = sin(y + w);
    y.sum().backward();
  };
}

// Fits u'' = -sin(x): the loss holds a second derivative, so backward is of third order.
Step pinn() {
  Sequential model(nn::Linear(1, 32), nn::Tanh(), nn::Linear(32, 32), nn::Tanh(), nn::Linear(32, 1));
  model.to(device());
  auto optimizer = std::make_shared<optim::Adam>(model.parameters(), optim::AdamOptions{.lr = 1e-4});
  return [=, x = noise({128, 1}).requires_grad_()]() mutable {
    optimizer->zero_grad();
    const Tensor du = grad(model(x).sum(), {x}, {.create_graph = true})[0];
    const Tensor ddu = grad(du.sum(), {x}, {.create_graph = true})[0];
    mse_loss(ddu, -sin(x.detach())).backward();
    optimizer->step();
  };
}

enum class Filling : uint8_t { Assignment, Stack };

// 1,000 steps of 64 pendulums, as in examples/pendulums.cpp, and the gradient of a loss on the trajectory.
Step pendulums(Filling filling) {
  return [=, pull = (10 + noise(64)).requires_grad_(), friction = abs(noise(64)).requires_grad_(),
          observed = noise({1000, 64})] {
    Tensor angle = ones_like(pull);
    Tensor speed = zeros_like(pull);
    const Tensor trajectory = empty_like(observed);
    std::vector<Tensor> angles;
    for (int64_t t = 0; t < observed.size(0); ++t) {
      speed = speed - 0.002 * (pull * sin(angle) + friction * speed);
      angle = angle + 0.002 * speed;
      filling == Filling::Stack ? angles.push_back(angle) : trajectory[t] = angle;
    }
    grad(mse_loss(filling == Filling::Stack ? stack(angles) : trajectory, observed), {pull, friction});
  };
}

Step inference(Sequential model, const Shape& input) {
  model.to(device());
  model.eval();
  return [=, x = noise(input)]() mutable {
    const NoGrad no_grad;
    model(x);
  };
}

// Backward alone is timed by running one retained graph again and again.
void add_passes(const std::string& name, Sequential (*make)(), int64_t batch, int64_t side) {
  const auto prepare = [=](bool backward) -> Step {
    Sequential model = make();
    model.to(device());
    const Tensor x = noise({batch_size(batch), 3, side, side});
    if (!backward) return [=]() mutable { model(x); };
    return [=, total = model(x).sum()]() mutable {
      model.zero_grad();
      total.backward({.retain_graph = true});
    };
  };
  add("passes/" + name + "/forward", {}, [=] { return prepare(false); });
  add("passes/" + name + "/backward", {}, [=] { return prepare(true); });
}

}  // namespace

void add_training_steps() {
  add("train/chain", {}, chain);
  add("train/pinn", {}, pinn);
  add("simulate/assign", {}, [] { return pendulums(Filling::Assignment); });
  add("simulate/stack", {}, [] { return pendulums(Filling::Stack); });
  add("train/mlp", {.flop = 0.064e9}, [] { return with_adam(mlp(), {64, 784}, 10); });
  add("train/convnet", {.flop = 1.6e9}, [] { return with_adam(convnet(), {64, 1, 28, 28}, 10); });
  add("train/resnet18", {.flop = 107e9}, [] { return with_sgd(resnet18(), {32, 3, 32, 32}, 10); });
  add("train/mobilenet", {.flop = 7e9}, [] { return with_sgd(mobilenet(), {32, 3, 96, 96}, 10); });
  add("train/alexnet", {.flop = 66e9}, [] { return with_sgd(alexnet(), {16, 3, 224, 224}, 1000); });
  add("train/gpt", {.flop = 5.5e9}, [] {
    return on_tokens<optim::AdamW>(gpt(), optim::AdamWOptions{.lr = 1e-4}, {8, 128});
  });
  add("train/lstm", {.flop = 4.8e9}, [] {
    return on_tokens<optim::Adam>(char_lstm(), optim::AdamOptions{.lr = 1e-4}, {32, 64});
  });
}

void add_forward_and_backward_passes() {
  add("infer/mlp", {}, [] { return inference(mlp(), {1, 784}); });
  add("infer/resnet18", {}, [] { return inference(resnet18(), {1, 3, 32, 32}); });
  add_passes("alexnet", alexnet, 128, 224);
  add_passes("overfeat", overfeat, 128, 231);
  add_passes("vgg_a", vgg_a, 64, 224);
}

}  // namespace bench
