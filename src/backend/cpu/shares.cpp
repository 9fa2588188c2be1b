#include "backend/cpu/shares.h"

#include <shoal/device.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "backend/cpu/prefetch.h"
#include "base/shape.h"
#include "runtime/parallel.h"

namespace shoal::cpu {

void parallel_shares(std::int64_t count, const std::function<void(std::int64_t)>& task) {
  const std::int64_t threads = thread_count();
  if (count <= threads || threads == 1) return parallel_for(count, task);

  struct alignas(cache_line) Share {
    std::atomic<std::int64_t> next;
    std::int64_t end;
  };
  std::vector<Share> shares(threads);
  for (std::int64_t at = 0; at < threads; ++at) {
    shares[at].next.store(at * count / threads, std::memory_order_relaxed);
    shares[at].end = (at + 1) * count / threads;
  }
  parallel_for(threads, [&](std::int64_t own) {
    for (std::int64_t turn = 0; turn < threads; ++turn) {
      Share& share = shares[(own + turn) % threads];
      while (share.next.load(std::memory_order_relaxed) < share.end) {
        const std::int64_t index = share.next.fetch_add(1, std::memory_order_relaxed);
        if (index < share.end) task(index);
      }
    }
  });
}

void parallel_shares(std::int64_t count, std::int64_t grain,
                     const std::function<void(std::int64_t, std::int64_t)>& task) {
  constexpr std::int64_t pieces_per_thread = 32;
  if (count == 0) return;
  const std::int64_t step = round_up(ceil_div(count, pieces_per_thread * thread_count()), grain);
  parallel_shares(ceil_div(count, step), [&](std::int64_t piece) {
    task(piece * step, std::min(count, (piece + 1) * step));
  });
}

}  // namespace shoal::cpu
