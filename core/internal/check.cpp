#include <gradus/core/internal/check.h>

namespace gradus::detail {

void throw_error(fmt::string_view message, fmt::format_args values) {
  throw Error(fmt::vformat(message, values));
}

}  // namespace gradus::detail
