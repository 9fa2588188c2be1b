#pragma once

#include <cstdint>
#include <functional>

namespace shoal::cpu {

/// Like `parallel_for`, but each thread first goes through its own contiguous share of the tasks,
/// and only then helps the others. So it can prefetch for the task that follows, and it often reads
/// what it wrote in the kernel before.
void parallel_shares(std::int64_t count, const std::function<void(std::int64_t)>& task);

/// The same for pieces of `[0, count)` that are each a multiple of `grain` long.
void parallel_shares(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& task);

}  // namespace shoal::cpu
