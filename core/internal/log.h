#pragma once

#include <string_view>

namespace gradus::detail {

/// Writes a line to stderr, if the environment has GRADUS_LOG=debug.
void log_debug(std::string_view message);

}  // namespace gradus::detail
