#pragma once

#include <gradus/optim/schedules/lr_scheduler.h>

namespace gradus::optim {

/// The curve along which `OneCycleLR` moves.
enum class AnnealStrategy : uint8_t { Cos, Linear };

/// Options of `OneCycleLR`. Give `total_steps`, or both `epochs` and `steps_per_epoch`.
struct OneCycleLROptions {
  std::optional<int64_t> total_steps{};
  std::optional<int64_t> epochs{};
  std::optional<int64_t> steps_per_epoch{};
  double pct_start = 0.3;  ///< the share of the steps over which the rate rises
  AnnealStrategy anneal_strategy = AnnealStrategy::Cos;
  bool cycle_momentum = true;  ///< moves the momentum, or Adam's first beta, against the rate
  double base_momentum = 0.85;
  double max_momentum = 0.95;
  double div_factor = 25;         ///< the first rate is the peak over this
  double final_div_factor = 1e4;  ///< the last rate is the first over this
  bool three_phase = false;       ///< falls to the first rate as fast as it rose, and then to the last
};

/// Raises the rate to a peak, and lowers it to nearly 0 (Smith and Topin, 2017). Step it after each batch.
struct OneCycleLR : LRScheduler {
  /// One peak for all groups.
  OneCycleLR(const Optimizer& optimizer, double max_lr, const OneCycleLROptions& options);
  /// A peak for each group.
  OneCycleLR(const Optimizer& optimizer, const std::vector<double>& max_lr, const OneCycleLROptions& options);
};

}  // namespace gradus::optim
