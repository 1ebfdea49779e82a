// Prints the images a second of resnet18's training step, with 32 images and one thread on each rank.
#include <gradus/distributed/distributed.h>

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "models.h"

using namespace gradus;

int main(int argc, char** argv) {
  constexpr int64_t kBatch = 32;
  const int steps = std::max(1, argc > 1 ? std::atoi(argv[1]) : 10);
  const distributed::World world;
  set_num_threads(1);
  nn::Sequential model = bench::resnet18();
  const distributed::DataParallel parallel(model, world);
  optim::SGD optimizer(model.parameters(), {.lr = 1e-4, .momentum = 0.9});
  const Tensor x = randn({kBatch, 3, 32, 32});
  const Tensor labels = randint(0, 10, {kBatch});

  std::vector<double> seconds;
  for (int step = -1; step < steps; ++step) {
    const auto start = std::chrono::steady_clock::now();
    optimizer.zero_grad();
    cross_entropy(model(x), labels).backward();
    optimizer.step();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    if (step >= 0) seconds.push_back(taken.count());  // the first one warms up
  }
  std::ranges::sort(seconds);
  if (world.rank() == 0)
    fmt::print("{:.1f}\n", static_cast<double>(kBatch * world.size()) / seconds[seconds.size() / 2]);
}
