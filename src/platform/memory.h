#pragma once

#include <cstddef>
#include <memory>
#include "base/export.h"

namespace shoal {

/// Memory whose real type only its back end knows.
using Memory = std::shared_ptr<void>;

/// Host memory aligned for any vector. Large blocks return to a pool, since fresh pages cost more
/// than most kernels that fill them.
SHOAL_PRIVATE_API Memory allocate_pooled(std::size_t bytes);

/// The same without the pool, for what lives long or is needed once.
Memory allocate_exact(std::size_t bytes);

/// `memcpy` for a target that will not be read soon. Where it can, it does not load the target
/// first, which saves a third of the traffic.
void copy_past_cache(std::byte* target, const std::byte* source, std::size_t bytes);

}  // namespace shoal
