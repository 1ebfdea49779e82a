#include <gradus/kernels/cuda/libraries/conv_plan.h>
#include <gradus/kernels/cuda/libraries/convolver.h>

namespace gradus::kernels::cuda {
namespace {

// Inputs whose shapes keep changing would otherwise pile up plans without end.
constexpr size_t kMaxPlans = 4096;

// Whether one engine would not start, as when its kernel does not compile. Another then may.
bool is_refusal(cudnnStatus_t status) {
  const int category = CUDNN_STATUS_CATEGORY(status);
  return category == CUDNN_STATUS_NOT_SUPPORTED || category == CUDNN_STATUS_INTERNAL_ERROR;
}

}  // namespace

void Convolver::run(const ConvProblem& problem, void* x, void* w, void* y) {
  const std::lock_guard lock(mutex_);
  const auto execute = [&](const ConvPlan& plan) {
    return plan.execute(handle(), x, w, y, workspace(plan.workspace_bytes));
  };
  if (const auto known = plans_.find(problem); known != plans_.end())
    return check(execute(*known->second), "cudnnBackendExecute");

  if (plans_.size() == kMaxPlans) {
    gpu_.synchronize();  // a plan may own the code of a queued kernel
    plans_.clear();
  }
  // Some engines turn a problem down only when they are run.
  const auto runs = [&](const ConvPlan& plan) {
    const cudnnStatus_t status = execute(plan);
    if (!is_refusal(status)) check(status, "cudnnBackendExecute");
    return succeeded(status);
  };
  plans_.emplace(problem, std::make_shared<const ConvPlan>(choose_plan(handle(), problem, runs)));
}

void Convolver::release_workspace() {
  const std::lock_guard lock(mutex_);
  workspace_ = {};
}

cudnnHandle_t Convolver::handle() {
  cudaStream_t stream = gpu_.stream();
  if (handle_ != nullptr) return handle_;
  cudnnHandle_t made = nullptr;
  check(cudnn().cudnnCreate(&made), "cudnnCreate");
  check(cudnn().cudnnSetStream(made, stream), "cudnnSetStream");
  return handle_ = made;
}

void* Convolver::workspace(int64_t bytes) {
  const auto needed = static_cast<size_t>(bytes);
  if (needed > (workspace_ ? workspace_->bytes() : 0)) {
    workspace_ = {};  // first, so that the old and the new need not fit together
    workspace_ = gpu_.allocate(needed);
  }
  return workspace_ ? workspace_->data() : nullptr;
}

}  // namespace gradus::kernels::cuda
