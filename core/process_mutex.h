#pragma once

#include <atomic>
#include <cstdint>

namespace gradus::detail {

/// A mutex that is held only within one process. In a forked child it is free, though another of the
/// parent's threads had it at the fork.
class ProcessMutex {
 public:
  void lock();
  void unlock();

 private:
  std::atomic<uint32_t> holder_ = 0;  // the generation of the process that holds it, if one does
};

}  // namespace gradus::detail
