#pragma once

#include <shoal/gpt.h>

namespace shoal::gpt {

/// Throws if `wanted` changes something that a run cannot change once it has begun.
void require_same_model(const Recipe& begun, const Recipe& wanted);

}  // namespace shoal::gpt
