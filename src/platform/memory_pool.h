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

  explicit MemoryPool(Allocator allocator,
                      std::size_t largest_block = std::numeric_limits<std::size_t>::max())
      : allocator_(std::move(allocator)), largest_block_(largest_block) {}

  /// A block of at least `bytes`, which comes back when its last owner lets go.
  Memory acquire(std::size_t bytes);

  /// Whether a block is not too large for `bytes`.
  static bool suits(std::size_t block, std::size_t bytes);

 private:
  struct Idle {
    Memory memory;
    std::uint64_t since;
    std::thread::id last_user;
  };

  using Blocks = std::multimap<std::size_t, Idle>;

  Blocks::iterator find_idle(std::size_t capacity);
  Memory lend(Memory memory, std::size_t capacity);
  void trim_to(std::size_t idle_bytes);

  Allocator allocator_;
  std::size_t largest_block_;
  ForkAware<SpinningMutex> mutex_;
  Blocks idle_;
  std::uint64_t clock_ = 0;
  std::size_t idle_bytes_ = 0;
  std::size_t lent_bytes_ = 0;
  std::size_t peak_lent_bytes_ = 0;
};

}  // namespace shoal
