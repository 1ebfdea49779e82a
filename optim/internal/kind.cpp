#include <gradus/core/internal/check.h>
#include <gradus/ops/creation.h>
#include <gradus/optim/internal/kind.h>

#include <cmath>

namespace gradus::detail {

std::string OptimizerKind::objection_to(const NamedOptions& options) const {
  for (const auto& [option, value] : options)
    if (!std::isfinite(value) || value < 0)
      return fmt::format("{} is {}, but must be finite and at least 0", option, value);
  return objection != nullptr ? objection(options) : "";
}

double find_option(const std::string& owner, const NamedOptions& options, const std::string& name) {
  if (const auto found = options.find(name); found != options.end()) return found->second;
  std::string known;
  for (const auto& [other, value] : options) known += (known.empty() ? "" : ", ") + other;
  fail("{}: there is no option '{}', only {}", owner, name, known);
}

std::string group_key(size_t group, std::string_view name) {
  return fmt::format("param_groups.{}.{}", group, name);
}

Tensor stored_number(double value) { return full({}, value, {.dtype = DType::Float64}); }

}  // namespace gradus::detail
