#pragma once

#include <cstdint>
#include <vector>

#include "runtime/storage.h"

namespace shoal {

/// Dense i32 or i64 indices as positions from 0 to `length`. Throws if one is out of range.
std::vector<std::int64_t> checked_indices(Storage& storage, const Layout& layout,
                                          std::int64_t length);

}  // namespace shoal
