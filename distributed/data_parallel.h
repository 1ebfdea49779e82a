#pragma once

#include <gradus/distributed/world.h>
#include <gradus/nn/module/module.h>

namespace gradus {
namespace detail {
class Averager;
}

namespace distributed {

/// Options of `DataParallel`.
struct DataParallelOptions {
  bool broadcast_buffers = true;  ///< after each backward, buffers that changed take rank 0's values
  double bucket_cap_mb = 8;       ///< gradients are sent whenever so many MiB of them are ready
};

/// Keeps one model in step on all ranks. It copies rank 0's parameters and buffers to the others. While
/// it lives, each `backward()` that reaches the model leaves gradients averaged over the ranks.
class DataParallel {
 public:
  /// While one of these lives, `backward()` only adds to this rank's gradients.
  class NoSync {
   public:
    NoSync(const NoSync&) = delete;
    NoSync& operator=(const NoSync&) = delete;
    ~NoSync();

   private:
    friend class DataParallel;

    explicit NoSync(std::shared_ptr<detail::Averager> averager);

    std::shared_ptr<detail::Averager> averager_;
  };

  /// Throws on all ranks if their models differ, and names the first difference.
  [[nodiscard]] DataParallel(nn::Module& model, const World& world, const DataParallelOptions& options = {});

  /// For accumulation: `const auto local = parallel.no_sync();`. The first `backward()` after the scope
  /// averages all that has been added up.
  [[nodiscard]] NoSync no_sync() const;

 private:
  std::shared_ptr<detail::Averager> averager_;  // null in a world of one
};

}  // namespace distributed
}  // namespace gradus
