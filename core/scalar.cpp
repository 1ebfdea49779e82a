#include <gradus/core/internal/check.h>
#include <gradus/core/scalar.h>

namespace gradus {

std::string to_string(const Scalar& value) {
  if (value.dtype() == DType::Float64) return fmt::format("{}", value.to<double>());
  if (value.dtype() == DType::Bool) return fmt::format("{}", value.to<bool>());
  return fmt::format("{}", value.to<int64_t>());
}

void detail::check_fits(const char* op, const Scalar& value, DType dtype) {
  if (is_floating_point(dtype) || dtype == DType::Bool || value.dtype() == dtype) return;
  const double end = dtype == DType::UInt8 ? 0x1p8 : dtype == DType::Int32 ? 0x1p31 : 0x1p63;
  const double begin = dtype == DType::UInt8 ? 0 : -end;
  const auto number = value.to<double>();
  GRADUS_CHECK(number >= begin && number < end, "{}: {} does not fit in {}", op, value, dtype);
}

}  // namespace gradus
