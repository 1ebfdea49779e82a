// Opt-in: lets fmt print tensors, shapes, dtypes, devices and scalars. Link fmt yourself.
#pragma once

#include <gradus/core/device.h>
#include <gradus/core/dtype.h>
#include <gradus/core/scalar.h>
#include <gradus/core/shape.h>

#include <fmt/core.h>
#if FMT_VERSION >= 110000  // from which on core.h may lack fmt::format
#include <fmt/format.h>
#endif

namespace gradus {
class Tensor;
std::string to_string(std::same_as<Integer> auto value) { return std::to_string(int64_t{value}); }
}  // namespace gradus

namespace gradus::detail {

struct ToStringFormatter {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }

  static auto format(const auto& value, fmt::format_context& context) {
    auto out = context.out();  // format_to would have each file compile much of fmt again
    for (const char letter : to_string(value)) *out++ = letter;
    return out;
  }
};

}  // namespace gradus::detail

template <>
struct fmt::formatter<gradus::Device> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::DType> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::Integer> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::Scalar> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::Shape> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::Tensor> : gradus::detail::ToStringFormatter {};
