#pragma once

#include <gradus/autograd/tensor.h>

namespace gradus {
namespace detail {
extern constinit thread_local std::optional<DType> autocast;
}

/// The dtype of the Autocast that is on in this thread, if one is.
inline std::optional<DType> autocast_dtype() { return detail::autocast; }

/// Mixed precision on this thread, until the end of the scope: `Autocast mixed(DType::BFloat16);`.
/// Products and convolutions run in that dtype; norms, softmax, sums and losses run in float32.
/// Weights and their gradients stay as they are, and so does float64. Backward ignores the scope.
class Autocast {
 public:
  /// `dtype` is BFloat16 or Float16, or `std::nullopt` to turn an outer Autocast off.
  [[nodiscard]] explicit Autocast(std::optional<DType> dtype);
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast() { detail::autocast = previous_; }

 private:
  std::optional<DType> previous_ = detail::autocast;
};

}  // namespace gradus
