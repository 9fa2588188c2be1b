#pragma once

#include "lm/models/checkpoint.h"

namespace shoal::gpt {

/// Throws if training would not fit the current device. The system would kill a process that
/// outgrows the host's memory, with no word of why.
void require_room(const Checkpoint& run);

/// Throws the error for a model that does not fit, with `cause` and what to change.
[[noreturn]] void fail_too_large(std::string_view cause);

}  // namespace shoal::gpt
