#pragma once

#include <functional>

namespace shoal {

/// Runs `call` into a library that aborts where it should report, and returns false if it did. No
/// destructor within the call then runs, and the library must not be called again.
///
/// The first use sets a handler for SIGABRT, which leaves any other abort to the one before it.
[[nodiscard]] bool runs_without_abort(const std::function<void()>& call);

}  // namespace shoal
