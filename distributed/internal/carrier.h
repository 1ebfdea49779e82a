#pragma once

#include <gradus/core/array.h>
#include <gradus/distributed/reduce_op.h>

namespace gradus::detail {

using distributed::ReduceOp;

/// Moves contiguous arrays between the ranks. A call only starts a transfer, and the carrier keeps
/// its arrays alive. They must be left alone until `finish`.
class Carrier {
 public:
  virtual ~Carrier() = default;

  /// In place, on float32, float64 or int64. The op is not `Avg`.
  virtual void all_reduce(const Array& values, ReduceOp op) = 0;
  virtual void broadcast(const Array& values, int64_t source) = 0;
  /// `all` has one row for each rank.
  virtual void all_gather(const Array& own, const Array& all) = 0;
  /// From now on, the ops of this process see the results.
  virtual void finish() = 0;
};

inline int64_t bytes_of(const Array& values) { return values.numel() * element_size(values.dtype()); }

}  // namespace gradus::detail
