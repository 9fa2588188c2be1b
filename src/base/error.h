#pragma once

#include <fmt/format.h>
#include <shoal/error.h>

#include <string_view>
#include "base/export.h"

namespace shoal {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void unsupported(fmt::format_string<Args...> format, Args&&... args) {
  throw Unsupported(fmt::format(format, std::forward<Args>(args)...));
}

/// Tells the user on standard error, once for each distinct message.
SHOAL_PRIVATE_API void notice(std::string_view message);

}  // namespace shoal
