#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace shoal {

/// Runs `task(0)` to `task(count - 1)` on the shared threads, and rethrows the first exception.
/// Calls from several threads share them. A nested call runs its tasks itself.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& task);

/// Runs `own` on this thread, and `other` on a shared one if one is free. Each may call
/// `parallel_for`, so that its tasks fill the other's serial stretches.
void side_by_side(const std::function<void()>& own, const std::function<void()>& other);

/// Splits `[0, count)` into a few ranges for each thread, each a multiple of `grain` long.
void parallel_ranges(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& task);

/// `memcpy` on several threads: one alone cannot fill a memory bus or a PCIe link. If it is a piece
/// of a larger copy, that has `whole_bytes`.
void parallel_copy(std::byte* target, const std::byte* source, std::size_t bytes,
                   std::size_t whole_bytes = 0);

}  // namespace shoal
