// Finds the lengths and the friction of pendulums from a noisy record of their swings, by differentiating a
// simulation that fills its trajectory by assignment.
#include <gradus/core/format.h>
#include <gradus/gradus.h>

#include "common/command_line.h"

using namespace gradus;

namespace {

constexpr double kGravity = 9.81;
constexpr double kSecondsAStep = 0.002;

struct Settings {
  Device device = Device::best();
  int64_t pendulums = 64;
  int64_t time_steps = 1000;
  int64_t steps = 200;
  uint64_t seed = 1;
};

// The angles at each time, [time_steps, pendulums], from rest at one radian.
Tensor simulate(const Tensor& length, const Tensor& friction, int64_t time_steps) {
  const Tensor pull = kGravity / length;
  Tensor angle = ones_like(length);
  Tensor speed = zeros_like(length);
  const Tensor trajectory = empty({time_steps, length.numel()}, {.device = length.device()});
  for (int64_t t = 0; t < time_steps; ++t) {
    speed = speed - kSecondsAStep * (pull * sin(angle) + friction * speed);
    angle = angle + kSecondsAStep * speed;
    trajectory[t] = angle;
  }
  return trajectory;
}

void run(const Settings& settings) {
  manual_seed(settings.seed);
  const TensorOptions on_device{.device = settings.device};
  const Tensor true_length = 0.8 + 0.4 * rand({settings.pendulums}, on_device);
  const Tensor true_friction = 0.5 * rand({settings.pendulums}, on_device);
  const Tensor observed = simulate(true_length, true_friction, settings.time_steps);
  observed += 0.01 * randn_like(observed);

  const Tensor length = ones_like(true_length).requires_grad_();
  const Tensor friction = zeros_like(true_friction).requires_grad_();
  optim::Adam optimizer({length, friction}, {.lr = 0.03, .betas = {0.8, 0.99}});
  optim::CosineAnnealingLR schedule(optimizer, settings.steps);
  for (int64_t step = 1; step <= settings.steps; ++step) {
    optimizer.zero_grad();
    const Tensor loss = mse_loss(simulate(length, friction, settings.time_steps), observed);
    loss.backward();
    optimizer.step();
    schedule.step();
    if (step % 50 == 0 || step == settings.steps)
      fmt::print("step {}/{}  loss {:.2e}  largest error in length {:.4f}  in friction {:.4f}\n", step,
                 settings.steps, loss.item<double>(), max(abs(length - true_length)).item<double>(),
                 max(abs(friction - true_friction)).item<double>());
  }
}

}  // namespace

int main(int argc, char** argv) {
  Settings settings;
  return example::run(argc, argv, "Finds the lengths and the friction of pendulums from their swings.",
                      {{"--device", &settings.device, "cpu, cuda or cuda:N"},
                       {"--pendulums", &settings.pendulums, "How many swing side by side"},
                       {"--time-steps", &settings.time_steps, "Steps of the simulation, of 2 ms each"},
                       {"--steps", &settings.steps, "Steps of the optimizer"},
                       {"--seed", &settings.seed, "Fixes the pendulums and the noise"}},
                      [&] { run(settings); });
}
