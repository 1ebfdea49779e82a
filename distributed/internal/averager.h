#pragma once

#include <gradus/autograd/internal/grad_listener.h>
#include <gradus/distributed/internal/group.h>

namespace gradus::detail {

/// Averages a model's gradients over the ranks during each backward pass. They go in buckets, which
/// leave in one fixed order, each as soon as it is full. So every rank makes the same transfers whatever
/// its graph was, and a run gives the same bits whether or not it was resumed.
class Averager final : public GradListener {
 public:
  Averager(std::shared_ptr<Group> group, std::vector<Tensor> parameters, std::vector<Tensor> buffers,
           double bucket_bytes);

  void gradient_added(size_t parameter) override;
  void pass_ended() override;
  void pass_failed() noexcept override;

  int pauses = 0;  ///< the open `NoSync` scopes

 private:
  struct Bucket {
    DType dtype;
    Device device;
    int64_t numel = 0;
    std::vector<size_t> parameters{};
    size_t waiting = 0;     ///< how many of those have no gradient yet in this pass
    bool is_stale = false;  ///< a nested pass has added to one since it was sent
    Array values{};
  };

  /// Where a parameter's gradient goes.
  struct Slot {
    size_t bucket = SIZE_MAX;  ///< none, for a frozen one
    int64_t offset = 0;
    bool is_filled = false;
  };

  void begin_pass();
  void take_channel();
  void send(Bucket& bucket);
  Array slot_of(size_t parameter) const;
  void end_pass() noexcept;

  std::shared_ptr<Group> group_;
  int64_t model_number_;
  std::vector<Tensor> parameters_;
  std::vector<Tensor> buffers_;
  std::vector<uint64_t> buffer_versions_;  // when the ranks last had the same values
  double bucket_bytes_;

  // Of the pass that is under way, if there is one.
  std::vector<Bucket> buckets_;
  std::vector<Slot> slots_;
  size_t buckets_sent_ = 0;
};

}  // namespace gradus::detail
