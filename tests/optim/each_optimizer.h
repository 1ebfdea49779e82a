// One optimizer of each kind, for tests that must hold for all.
#pragma once

#include <gradus/optim/optim.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "support/tensors.h"

namespace gradus::testing {

using MakeOptimizer = std::function<optim::Optimizer(const std::vector<Tensor>&)>;

/// SGD with momentum, as a custom optimizer.
inline optim::Custom heavy_ball(const std::vector<Tensor>& parameters, double lr) {
  return {"HeavyBall", parameters, {{"lr", lr}, {"momentum", 0.5}}, {"velocity"}, [](const optim::Update& u) {
            axpby_(u.buffer("velocity"), 1, u.grad(), u.option("momentum"));
            u.parameter() -= u.option("lr") * u.buffer("velocity");
          }};
}

/// Calls `test(name, make)` for each kind. All of its state is in use, and its steps are small.
inline void for_each_optimizer(const std::function<void(const std::string&, const MakeOptimizer&)>& test) {
  using namespace optim;
  using Weights = const std::vector<Tensor>&;
  const std::map<std::string, MakeOptimizer> kinds{
      {"SGD", [](Weights w) { return SGD(w, {.lr = 1e-4, .momentum = 0.9, .weight_decay = 0.1}); }},
      {"Adam", [](Weights w) { return Adam(w, {.lr = 1e-4, .amsgrad = true}); }},
      {"AdamW", [](Weights w) { return AdamW(w, {.lr = 1e-4}); }},
      {"RMSprop", [](Weights w) { return RMSprop(w, {.lr = 1e-5, .momentum = 0.5, .centered = true}); }},
      {"Adagrad", [](Weights w) { return Adagrad(w, {.lr = 1e-3}); }},
      {"Custom", [](Weights w) { return heavy_ball(w, 1e-4); }}};
  for (const auto& kind : kinds) {
    INFO(kind.first);
    test(kind.first, kind.second);
  }
}

}  // namespace gradus::testing
