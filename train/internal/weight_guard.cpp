#include <gradus/core/internal/check.h>
#include <gradus/ops/ops.h>
#include <gradus/train/internal/weight_guard.h>

#include <set>

namespace gradus::detail {
namespace {

bool is_finite(const Tensor& x) { return !is_floating_point(x.dtype()) || all(isfinite(x)).item<bool>(); }

}  // namespace

WeightGuard::WeightGuard(const nn::Module& model, const optim::Optimizer& optimizer)
    : model_(model), optimizer_(optimizer) {
  for (const auto& [name, tensor] : model.state_dict())
    if (is_finite(tensor)) finite_at_start_[name] = tensor.shape();
}

std::optional<std::string> WeightGuard::find_ruined() const {
  std::set<const TensorState*> own;
  std::set<std::string> trained;
  for (const auto& [name, parameter] : model_.named_parameters()) {
    own.insert(&state_of(parameter));
    if (parameter.requires_grad()) trained.insert(name);
  }
  for (const auto& [name, tensor] : model_.state_dict()) {
    if (is_finite(tensor)) continue;
    const auto start = finite_at_start_.find(name);
    const bool was_finite = start != finite_at_start_.end() && start->second == tensor.shape();
    if (was_finite || trained.contains(name) || !equal(tensor, tensor))
      return fmt::format("the model's '{}'", name);
  }
  for (const Tensor& parameter : optimizer_.parameters())
    if (!own.contains(&state_of(parameter)) && !is_finite(parameter))
      return fmt::format("a parameter {} of the optimizer", parameter.shape());
  return std::nullopt;
}

}  // namespace gradus::detail
