#pragma once

#include <gradus/core/function_ref.h>
#include <gradus/kernels/cuda/libraries/conv_problem.h>
#include <gradus/kernels/cuda/libraries/cudnn.h>

namespace gradus::kernels::cuda {

/// One way for cuDNN to solve a ConvProblem.
struct ConvPlan {
  Descriptor descriptor;
  int64_t workspace_bytes;

  /// Queues the work on the handle's stream.
  cudnnStatus_t execute(cudnnHandle_t handle, void* x, void* w, void* y, void* workspace) const;
};

/// Offers plans to `accept`, the best by cuDNN's heuristics first, and returns the first that it
/// takes. Only repeatable plans that add up plain products in the problem's precision are offered.
/// Throws if none is taken.
ConvPlan choose_plan(cudnnHandle_t handle, const ConvProblem& problem,
                     detail::FunctionRef<bool(const ConvPlan&)> accept);

}  // namespace gradus::kernels::cuda
