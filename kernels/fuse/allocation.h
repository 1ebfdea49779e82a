// When a result within a scope gets its memory.
#pragma once

#include <gradus/core/storage.h>

namespace gradus::kernels::fuse {

/// A storage for a thread that queues. It takes its memory only when that is needed, provided the system can
/// spare it along with all that the queue may still ask for. If not, the op itself takes it, or fails.
detail::Ref<detail::Storage> allocate_in_scope(size_t bytes);

/// Whether the system could not, the last time. Then no command of this thread waits.
bool is_memory_short();

}  // namespace gradus::kernels::fuse
