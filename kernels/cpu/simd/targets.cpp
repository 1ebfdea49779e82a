#include <gradus/core/internal/check.h>
#include <gradus/core/internal/log.h>
#include <gradus/kernels/cpu/simd/targets.h>

#include <gradus_simd_targets.h>
#include <hwy/targets.h>

#include <algorithm>

namespace gradus::kernels::cpu {

#define GRADUS_DECLARE(target) \
  namespace N_##target {       \
    StagedBackend& backend();  \
  }
GRADUS_FOR_EACH_SIMD_TARGET(GRADUS_DECLARE)
#undef GRADUS_DECLARE

namespace {

struct Target {
  int64_t bit;
  StagedBackend& (*backend)();
  std::string_view name;
};

std::vector<Target> runnable_targets() {
#define GRADUS_ENTRY(target) Target{HWY_##target, N_##target::backend, #target},
  std::vector<Target> targets{GRADUS_FOR_EACH_SIMD_TARGET(GRADUS_ENTRY)};
#undef GRADUS_ENTRY
  const int64_t supported = hwy::SupportedTargets() | HWY_SCALAR;
  std::erase_if(targets, [&](const Target& target) { return (target.bit & supported) == 0; });
  return targets;
}

}  // namespace

constinit std::atomic<StagedBackend*> chosen_backend = nullptr;

StagedBackend& choose_best_backend() {
  const std::vector<std::string> names = available_targets();
  GRADUS_CHECK(!names.empty(), "this CPU has none of the instruction sets that Gradus was built for");
  use_target(names.front());
  return *chosen_backend;
}

std::vector<std::string> available_targets() {
  std::vector<std::string> names;
  for (const Target& target : runnable_targets()) names.emplace_back(target.name);
  return names;
}

void use_target(const std::string& name) {
  const std::vector<Target> targets = runnable_targets();
  const auto target = std::ranges::find(targets, name, &Target::name);
  GRADUS_CHECK(target != targets.end(), "use_target: {} is not available on this machine", name);
  detail::log_debug("the CPU kernels use " + name);
  chosen_backend = &target->backend();
}

}  // namespace gradus::kernels::cpu
