#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <mutex>
#include <thread>

#include "base/fork.h"
#include "base/spinning_mutex.h"
#include "platform/memory.h"

namespace shoal {

/// Reuses blocks of memory of any kind. It must outlive what it hands out.
class MemoryPool {
 public:
  using Allocator = std::function<Memory(std::size_t)>;

  /// Which of the idle blocks of one size is lent first.
  enum class Order : std::uint8_t {
    /// The last to come back, which is likeliest to be in a cache. A new block replaces an idle one
    /// that it has outgrown.
    newest,
    /// The first that was made. The same requests then get the same blocks, whatever ran between.
    fixed,
  };

  explicit MemoryPool(Allocator allocator,
                      std::size_t largest_block = std::numeric_limits<std::size_t>::max(),
                      Order order = Order::newest)
      : allocator_(std::move(allocator)), largest_block_(largest_block), order_(order) {}

  /// A block of at least `bytes`, which comes back when its last owner lets go.
  Memory acquire(std::size_t bytes, Reuse reuse = Reuse::by_thread);

  /// Whether a block is not too large for `bytes`.
  static bool suits(std::size_t block, std::size_t bytes);

 private:
  struct Idle {
    Memory memory;
    std::uint64_t serial;
    std::uint64_t since;
    std::thread::id last_user;
  };

  /// By capacity, and then in the order of lending.
  using Blocks = std::map<std::pair<std::size_t, std::uint64_t>, Idle>;

  Blocks::iterator find_idle(std::size_t capacity, Reuse reuse);
  Memory lend(Memory memory, std::size_t capacity, std::uint64_t serial);
  void drop_outgrown(std::size_t capacity);
  void trim_to(std::size_t idle_bytes);

  Allocator allocator_;
  std::size_t largest_block_;
  Order order_;
  ForkAware<SpinningMutex> mutex_;
  Blocks idle_;
  std::uint64_t clock_ = 0;
  std::uint64_t blocks_made_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
  std::size_t peak_lent_bytes_ = 0;
};

}  // namespace shoal
