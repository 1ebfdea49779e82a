#pragma once

#include <gradus/distributed/internal/group.h>

namespace gradus::detail {

/// Sets the number of threads to this rank's share of the cores that it may run on.
void share_cores(Group& group);

}  // namespace gradus::detail
