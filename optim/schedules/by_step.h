// Schedules that depend only on the number of steps. As in PyTorch, most multiply the rate that they
// find, so two on one optimizer compound, and a rate set by hand is carried on.
#pragma once

#include <gradus/optim/schedules/lr_scheduler.h>

namespace gradus::optim {

/// Options of `StepLR` and `MultiStepLR`.
struct StepLROptions {
  double gamma = 0.1;
};

/// Multiplies the rate by `gamma` every `step_size` steps.
struct StepLR : LRScheduler {
  StepLR(const Optimizer& optimizer, int64_t step_size, const StepLROptions& options = {});
};

/// Multiplies the rate by `gamma` at each of the milestones.
struct MultiStepLR : LRScheduler {
  MultiStepLR(const Optimizer& optimizer, const std::vector<int64_t>& milestones,
              const StepLROptions& options = {});
};

/// Multiplies the rate by `gamma` at every step.
struct ExponentialLR : LRScheduler {
  ExponentialLR(const Optimizer& optimizer, double gamma);
};

/// Options of `ConstantLR`.
struct ConstantLROptions {
  double factor = 1.0 / 3;
  int64_t total_iters = 5;
};

/// Holds the rate at `factor` times its value for `total_iters` steps.
struct ConstantLR : LRScheduler {
  explicit ConstantLR(const Optimizer& optimizer, const ConstantLROptions& options = {});
};

/// Options of `LinearLR`.
struct LinearLROptions {
  double start_factor = 1.0 / 3;
  double end_factor = 1;
  int64_t total_iters = 5;
};

/// Moves a factor on the rate along a line for `total_iters` steps: a warm-up or a decay.
struct LinearLR : LRScheduler {
  explicit LinearLR(const Optimizer& optimizer, const LinearLROptions& options = {});
};

/// Options of `PolynomialLR`.
struct PolynomialLROptions {
  int64_t total_iters = 5;
  double power = 1;
};

/// Multiplies the rate by (1 - step / total_iters) to the given power.
struct PolynomialLR : LRScheduler {
  explicit PolynomialLR(const Optimizer& optimizer, const PolynomialLROptions& options = {});
};

/// Options of `CosineAnnealingLR`.
struct CosineAnnealingLROptions {
  double eta_min = 0;  ///< the lowest rate
};

/// Lowers the rate along half a cosine over `T_max` steps. After that it rises again.
struct CosineAnnealingLR : LRScheduler {
  CosineAnnealingLR(const Optimizer& optimizer, int64_t T_max, const CosineAnnealingLROptions& options = {});
};

/// Options of `CosineAnnealingWarmRestarts`.
struct CosineAnnealingWarmRestartsOptions {
  int64_t T_mult = 1;  ///< each descent takes this many times as long as the last
  double eta_min = 0;  ///< the lowest rate
};

/// Lowers the rate along half a cosine, at first over `T_0` steps, and then starts again from the top.
struct CosineAnnealingWarmRestarts : LRScheduler {
  CosineAnnealingWarmRestarts(const Optimizer& optimizer, int64_t T_0,
                              const CosineAnnealingWarmRestartsOptions& options = {});
};

/// Sets the rate to the initial one times `factor(step)`. The function is not part of the state_dict.
struct LambdaLR : LRScheduler {
  LambdaLR(const Optimizer& optimizer, std::function<double(int64_t)> factor);
};

/// Runs schedules one after another, such as a warm-up and then a decay. At each milestone the next
/// one starts, from the optimizer's initial rate.
struct SequentialLR : LRScheduler {
  SequentialLR(const Optimizer& optimizer, const std::vector<LRScheduler>& schedulers,
               const std::vector<int64_t>& milestones);
};

/// Steps all of the schedules at every step, so that their factors multiply.
struct ChainedScheduler : LRScheduler {
  ChainedScheduler(const std::vector<LRScheduler>& schedulers, const Optimizer& optimizer);
};

}  // namespace gradus::optim
