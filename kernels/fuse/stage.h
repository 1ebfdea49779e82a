// What fusion needs of the CPU's kernels: to run on any range of their work, wherever their arrays are put.
#pragma once

#include <gradus/core/internal/parallel.h>
#include <gradus/kernels/backend.h>
#include <gradus/kernels/loop.h>

namespace gradus::kernels {

/// Where the first element of each of a kernel's arrays is, in the order of its arguments. A number or an
/// undefined array has a place too, which is null.
using Addresses = std::byte* const*;
inline constexpr size_t kMaxStageArrays = 8;

/// One call of a kernel, as work on a row of positions. The bits do not depend on how those are cut up.
class Stage : public detail::RefCounted {
 public:
  /// How the positions move through one of the arrays.
  virtual Sweep sweep(size_t array) const = 0;

  virtual void start() {}
  /// Threads call this at once, on ranges that do not meet. It never throws if it was queued.
  virtual void run(int64_t begin, int64_t end, Addresses arrays) = 0;
  virtual void finish(Addresses /*arrays*/) {}

  /// Does all of a stage that has no need to start or finish.
  void run_all(Addresses arrays) {
    detail::parallel_for(positions, elements / positions,
                         [&](int64_t begin, int64_t end) { run(begin, end, arrays); });
  }

  int64_t positions = 0;
  int64_t elements = 0;     ///< that they cover
  int64_t effort = 1;       ///< for each of them, against that of a sum of two
  int64_t own_bytes = 0;    ///< that it takes when it starts
  int64_t grain = 1;        ///< a range starts at a multiple of this
  bool is_ordered = false;  ///< whether the ranges must run one after another
};

using StageRef = detail::Ref<Stage>;

struct Fourier;
namespace factorise {
struct System;
}

/// What only the CPU does.
class StagedBackend : public Backend {
 public:
  /// See kernels/fourier.h. Other devices come here for it.
  virtual void fourier(const Fourier& transform) = 0;
  /// `factorise::solve`, if the systems are small and several.
  virtual bool try_tiny_systems(const factorise::System& system, const Array& b, const Array& x) = 0;

  // Each of the others gives the Stage of the kernel of its name, for arrays that are not empty. The first
  // three always have one. The rest may give none, and may keep references to their arguments.

  virtual StageRef copy_stage(const Array& from, const Array& to) = 0;
  virtual StageRef fill_stage(const Scalar& value, const Array& out) = 0;
  virtual StageRef map_stage(Formula formula, DType dtype, std::span<const Operand> operands,
                             const Array& out) = 0;

  virtual StageRef reduce_stage(Reducer reducer, const Array& x, const Array& out) = 0;
  virtual StageRef matmul_stage(const Array& a, const Array& b, const Array& bias, const Array& out) = 0;
  virtual StageRef batch_norm_stage(const Array& x, const ChannelNorm& norm, const Array& out) = 0;
  virtual StageRef batch_norm_sums_stage(const Array& grad, const Array& x, const ChannelNorm& norm,
                                         const Array& weight_grad, const Array& bias_grad) = 0;
  /// These two throw for a bad index.
  virtual StageRef gather_stage(const Indexing& indexing, const Array& x, const Array& index,
                                const Array& out) = 0;
  virtual StageRef scatter_add_stage(const Indexing& indexing, const Array& x, const Array& index,
                                     const Array& out) = 0;
};

}  // namespace gradus::kernels
