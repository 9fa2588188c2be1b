#pragma once

#include <utility>

namespace shoal {

/// While it lives, this thread's kernels note an activation that is too large for f16, and reading
/// from their device then throws `Overflow`.
class WatchingOverflow {
 public:
  WatchingOverflow() : outer_(std::exchange(flag(), true)) {}
  ~WatchingOverflow() { flag() = outer_; }
  WatchingOverflow(const WatchingOverflow&) = delete;
  WatchingOverflow& operator=(const WatchingOverflow&) = delete;

  static bool is_on() { return flag(); }

 private:
  static bool& flag() {
    thread_local bool is_watching = false;
    return is_watching;
  }

  bool outer_;
};

}  // namespace shoal
