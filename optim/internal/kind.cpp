#include <gradus/core/internal/check.h>
#include <gradus/ops/creation.h>
#include <gradus/optim/internal/kind.h>

#include <cmath>

namespace gradus::detail {

std::string OptimizerKind::change(GroupOptions& options, const NamedOptions& changes) const {
  for (const auto& [option, value] : changes)
    if (!std::isfinite(value) || value < 0)
      return fmt::format("{} is {}, but must be finite and at least 0", option, value);
  options.assign(changes);
  return objection != nullptr ? objection(options) : "";
}

std::string group_key(size_t group, std::string_view name) {
  return fmt::format("param_groups.{}.{}", group, name);
}

Tensor stored_number(double value) { return full({}, value, {.dtype = DType::Float64}); }

}  // namespace gradus::detail
