#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include "base/export.h"

namespace shoal {

/// Memory whose real type only its back end knows.
using Memory = std::shared_ptr<void>;

/// Which idle blocks of a pool a thread may get.
enum class Reuse : std::uint8_t {
  /// Not the small ones that another has just used: a replayed plan then meets the same blocks, and
  /// their bindings.
  by_thread,
  /// For work whose tasks pass blocks around, where that rule would keep making new ones.
  any,
};

/// Host memory aligned for any vector. Large blocks return to a pool, since fresh pages cost more
/// than most kernels that fill them.
SHOAL_PRIVATE_API Memory allocate_pooled(std::size_t bytes, Reuse reuse = Reuse::by_thread);

/// The same without the pool, for what lives long or is needed once.
Memory allocate_exact(std::size_t bytes);

/// `memcpy` for a target that will not be read soon. Where it can, it does not load the target
/// first, which saves a third of the traffic.
void copy_past_cache(std::byte* target, const std::byte* source, std::size_t bytes);

}  // namespace shoal
