#include <gradus/core/internal/log.h>

#include <cstdio>
#include <cstdlib>

namespace gradus::detail {

void log_debug(std::string_view message) {
  const char* const level = std::getenv("GRADUS_LOG");
  if (level != nullptr && std::string_view(level) == "debug")
    std::fprintf(stderr, "gradus: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace gradus::detail
