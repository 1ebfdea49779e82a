#include <gradus/autograd/autocast.h>
#include <gradus/core/internal/check.h>

namespace gradus {

Autocast::Autocast(std::optional<DType> dtype) {
  GRADUS_CHECK(!dtype || dtype == DType::BFloat16 || dtype == DType::Float16,
               "Autocast: the dtype is {}, but must be bfloat16 or float16, or std::nullopt for off", *dtype);
  detail::autocast = dtype;
}

}  // namespace gradus
