#pragma once

#include <gradus/kernels/cuda/libraries/conv_problem.h>
#include <gradus/kernels/cuda/runtime/gpu.h>

#include <map>
#include <memory>

struct cudnnContext;

namespace gradus::kernels::cuda {

struct ConvPlan;

/// Convolves with cuDNN, which it loads on first use. It remembers each problem's plan, and all
/// plans share one workspace.
class Convolver {
 public:
  explicit Convolver(Gpu& gpu) : gpu_(gpu) {}

  void run(const ConvProblem& problem, void* x, void* w, void* y);
  void release_workspace();

 private:
  cudnnContext* handle();
  void* workspace(int64_t bytes);

  Gpu& gpu_;
  std::mutex mutex_;  // cuDNN lets one thread at a time use a handle
  cudnnContext* handle_ = nullptr;
  std::map<ConvProblem, std::shared_ptr<const ConvPlan>> plans_;
  detail::Ref<detail::Storage> workspace_;
};

}  // namespace gradus::kernels::cuda
