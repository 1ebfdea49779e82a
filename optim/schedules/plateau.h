#pragma once

#include <gradus/optim/schedules/lr_scheduler.h>

namespace gradus::optim {

/// Whether the figure that `ReduceLROnPlateau` watches should fall, as a loss does, or rise.
enum class PlateauMode : uint8_t { Min, Max };

/// Whether a threshold is a share of the best figure so far, or an amount.
enum class ThresholdMode : uint8_t { Rel, Abs };

/// Options of `ReduceLROnPlateau`.
struct ReduceLROnPlateauOptions {
  PlateauMode mode = PlateauMode::Min;
  double factor = 0.1;
  int64_t patience = 10;    ///< how many steps without improvement it lets pass
  double threshold = 1e-4;  ///< the least that counts as an improvement
  ThresholdMode threshold_mode = ThresholdMode::Rel;
  int64_t cooldown = 0;  ///< steps after a cut that do not count against the patience
  double min_lr = 0;
  double eps = 1e-8;  ///< a smaller cut is not made
};

/// Multiplies the rate by `factor` when a figure has stopped improving: `step(validation_loss)`.
struct ReduceLROnPlateau : LRScheduler {
  explicit ReduceLROnPlateau(const Optimizer& optimizer, const ReduceLROnPlateauOptions& options = {});
};

}  // namespace gradus::optim
