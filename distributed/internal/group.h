#pragma once

#include <gradus/distributed/internal/channel.h>

namespace gradus::detail {

/// The connections of a World that mpirun started.
class Group {
 public:
  explicit Group(double timeout)
      : host_(mpi::Reach::Host, timeout), direct_(host_, timeout), gradients_(host_, timeout) {}

  int64_t rank() { return direct_.mpi().rank(); }
  int64_t size() { return direct_.mpi().size(); }

  /// Joins the ranks on this host.
  mpi::Communicator& host() { return host_; }
  /// For transfers that are finished at once.
  Channel& direct() { return direct_; }
  /// For those that go on during backward, where a user's op may make direct ones.
  Channel& gradients() { return gradients_; }

  /// Comes before every transfer: waits for all ranks, and throws on each unless all say the same.
  /// Transfers that do not match would hang, or mix up data.
  void agree(const std::string& call);
  /// Ends the World. After a failure it waits for nobody.
  void leave(bool under_exception) noexcept;

  /// Who has transfers under way in `gradients`. Others wait for the end of backward, since ranks whose
  /// graphs differ would start theirs in different orders.
  const void* gradients_user = nullptr;
  /// Numbers the models.
  int64_t models = 0;

 private:
  mpi::Communicator host_;
  Channel direct_;
  Channel gradients_;
  bool has_left_ = false;
};

/// What must be the same about an array on all ranks.
std::string described(const Array& values);

}  // namespace gradus::detail
