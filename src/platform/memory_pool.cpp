#include "platform/memory_pool.h"

#include <shoal/error.h>

#include <algorithm>
#include <bit>

namespace shoal {
namespace {

constexpr std::size_t slack = std::size_t{16} << 20U;
constexpr std::size_t small = std::size_t{1} << 20U;

/// Eight sizes to a doubling, so that inputs of nearby lengths share blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(std::bit_floor(bytes) / 8, 256);
  return (std::max<std::size_t>(bytes, 1) + step - 1) / step * step;
}

}  // namespace

/// A block far too large may be held for long, as an activation is for its gradient.
bool MemoryPool::suits(std::size_t block, std::size_t bytes) {
  return block <= bytes + std::min(3 * bytes, bytes / 2 + 2 * slack);
}

MemoryPool::Blocks::iterator MemoryPool::find_idle(std::size_t capacity, Reuse reuse) {
  constexpr std::uint64_t lately = 4096;
  constexpr int most_passed = 64;
  auto fit = idle_.lower_bound({capacity, 0});
  for (int passed = 0; fit != idle_.end() && suits(fit->first.first, capacity); ++fit, ++passed) {
    const Idle& block = fit->second;
    if (reuse == Reuse::any || block.last_user == std::this_thread::get_id() || capacity > small ||
        block.since + lately < clock_ || passed == most_passed) {
      return fit;
    }
  }
  return idle_.end();
}

Memory MemoryPool::acquire(std::size_t bytes, Reuse reuse) {
  const std::size_t capacity = std::min(size_class(bytes), largest_block_);
  const std::scoped_lock lock(mutex_);

  if (const auto fit = find_idle(capacity, reuse); fit != idle_.end()) {
    auto block = idle_.extract(fit);
    idle_bytes_ -= block.key().first;
    return lend(std::move(block.mapped().memory), block.key().first, block.mapped().serial);
  }

  if (order_ == Order::newest) drop_outgrown(capacity);
  // The total stays within twice what was ever in use at once.
  const std::size_t lent = lent_bytes_ + capacity;
  trim_to(2 * std::max(peak_lent_bytes_, lent) + slack - lent);
  try {
    return lend(allocator_(capacity), capacity, ++blocks_made_);
  } catch (const Error&) {
    trim_to(0);
    return lend(allocator_(capacity), capacity, ++blocks_made_);
  }
}

Memory MemoryPool::lend(Memory memory, std::size_t capacity, std::uint64_t serial) {
  lent_bytes_ += capacity;
  peak_lent_bytes_ = std::max(peak_lent_bytes_, lent_bytes_);
  void* const block = memory.get();
  return {block, [this, capacity, serial, memory = std::move(memory)](void*) mutable {
            if (forked_amid_work()) return;
            const std::scoped_lock lock(mutex_);
            lent_bytes_ -= capacity;
            idle_bytes_ += capacity;
            ++clock_;
            idle_.emplace(std::pair(capacity, order_ == Order::fixed ? serial : ~clock_),
                          Idle{std::move(memory), serial, clock_, std::this_thread::get_id()});
          }};
}

/// A new block takes the place of the next smaller idle one, whose work it can do. Otherwise each
/// input that is larger than any before would leave a whole set of blocks behind.
void MemoryPool::drop_outgrown(std::size_t capacity) {
  const auto larger = idle_.lower_bound({capacity, 0});
  if (larger == idle_.begin()) return;
  const auto outgrown = std::prev(larger);
  const std::size_t bytes = outgrown->first.first;
  if (bytes <= small || !suits(capacity, bytes)) return;
  idle_bytes_ -= bytes;
  idle_.erase(outgrown);
}

void MemoryPool::trim_to(std::size_t idle_bytes) {
  while (idle_bytes_ > idle_bytes) {
    const auto oldest =
        std::ranges::min_element(idle_, {}, [](const auto& block) { return block.second.since; });
    idle_bytes_ -= oldest->first.first;
    idle_.erase(oldest);
  }
}

}  // namespace shoal
