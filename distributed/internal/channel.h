#pragma once

#include <gradus/autograd/tensor.h>
#include <gradus/distributed/internal/mpi.h>

namespace gradus::detail {

/// One ordered line of transfers between all ranks. NCCL takes the arrays on a GPU if it can, and MPI
/// takes the rest.
class Channel final : public Carrier {
 public:
  Channel(mpi::Communicator& host, double timeout) : host_(host), mpi_(mpi::Reach::World, timeout) {}

  mpi::Communicator& mpi() { return mpi_; }

  void all_reduce(const Array& values, ReduceOp op) override { carrier_of(values).all_reduce(values, op); }
  void broadcast(const Array& values, int64_t source) override {
    carrier_of(values).broadcast(values, source);
  }
  void all_gather(const Array& own, const Array& all) override { carrier_of(own).all_gather(own, all); }
  void finish() override;

  /// Gives tensors of any layout the values of the rank `source`, and finishes.
  void broadcast_all(const std::vector<Tensor>& tensors, int64_t source);

 private:
  Carrier& carrier_of(const Array& values);

  mpi::Communicator& host_;
  mpi::Communicator mpi_;
  std::optional<Device> gpu_;
  std::unique_ptr<Carrier> nccl_;
};

/// Completes an in-place write to `target`, whose new values are in `result`. They may be one array.
void write_back(const Array& result, const Array& target);

}  // namespace gradus::detail
