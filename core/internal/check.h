#pragma once

#include <gradus/core/error.h>
#include <gradus/core/format.h>

namespace gradus::detail {

[[noreturn]] void throw_error(fmt::string_view message, fmt::format_args values);

/// Throws an Error. By convention the message starts with the op's name and a colon.
template <class... Values>
[[noreturn, gnu::cold, gnu::noinline]] void fail(fmt::format_string<const Values&...> message,
                                                 const Values&... values) {
  throw_error(message, fmt::make_format_args(values...));
}

}  // namespace gradus::detail

/// A macro, so that the message's values cost nothing while the condition holds.
#define GRADUS_CHECK(condition, ...) ((condition) ? void() : ::gradus::detail::fail(__VA_ARGS__))
