#pragma once

#include <gradus/kernels/fuse/command.h>

#include <exception>

namespace gradus::kernels::fuse {

/// Runs a queue's commands to the effect that their order gives, and lets go of each storage after its last.
/// Returns the first failure. What depends on that is skipped, and is lost if `scope` made it.
std::exception_ptr run_in_order(std::span<Command> commands, uint32_t scope) noexcept;

}  // namespace gradus::kernels::fuse
