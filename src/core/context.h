#pragma once

#include <string_view>

#include "core/error.h"

namespace shoal {

/// Runs `work`, and puts `context` before the message of any error, which keeps its kind.
template <class Work>
auto in_context(std::string_view context, const Work& work) {
  try {
    return work();
  } catch (const Unsupported& error) {
    unsupported("{}: {}", context, error.what());
  } catch (const Error& error) {
    fail("{}: {}", context, error.what());
  }
}

}  // namespace shoal
