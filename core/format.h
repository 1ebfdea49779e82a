// Opt-in: lets fmt print tensors, shapes, dtypes, devices and scalars. Link fmt yourself.
#pragma once

#include <gradus/core/device.h>
#include <gradus/core/dtype.h>
#include <gradus/core/scalar.h>
#include <gradus/core/shape.h>

#include <fmt/format.h>

namespace gradus {
class Tensor;
}

namespace gradus::detail {

struct ToStringFormatter {
  static constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }

  static auto format(const auto& value, fmt::format_context& context) {
    return fmt::format_to(context.out(), "{}", to_string(value));
  }
};

}  // namespace gradus::detail

template <>
struct fmt::formatter<gradus::Device> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::DType> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::Integer> : fmt::formatter<int64_t> {};
template <>
struct fmt::formatter<gradus::Scalar> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::Shape> : gradus::detail::ToStringFormatter {};
template <>
struct fmt::formatter<gradus::Tensor> : gradus::detail::ToStringFormatter {};
