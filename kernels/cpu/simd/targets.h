// The CPU kernels exist once for each SIMD target. The best one that the machine has is used.
#pragma once

#include <gradus/kernels/fuse/stage.h>

namespace gradus::kernels::cpu {

extern constinit std::atomic<StagedBackend*> chosen_backend;
StagedBackend& choose_best_backend();

inline StagedBackend& current_backend() {
  StagedBackend* const chosen = chosen_backend.load(std::memory_order_acquire);
  return chosen != nullptr ? *chosen : choose_best_backend();
}

/// The names of the targets that this build has and this machine can run, the best first.
std::vector<std::string> available_targets();

/// Switches all CPU kernels to one of those, as the tests do.
void use_target(const std::string& name);

}  // namespace gradus::kernels::cpu
