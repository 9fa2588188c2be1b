#pragma once

#include <utility>

namespace shoal {

/// While it lives, this thread's kernels note an activation that is too large for f16, and reading
/// from their device then throws `Overflow`.
class WatchingOverflow {
 public:
  WatchingOverflow() = default;
  ~WatchingOverflow() { innermost() = outer_; }
  WatchingOverflow(const WatchingOverflow&) = delete;
  WatchingOverflow& operator=(const WatchingOverflow&) = delete;

  static bool is_on() { return innermost() != nullptr; }

  /// On its way up, the exception may become another one that says where it happened.
  static void note() { innermost()->has_seen_one_ = true; }
  [[nodiscard]] bool has_seen_one() const { return has_seen_one_; }

 private:
  static WatchingOverflow*& innermost() {
    thread_local WatchingOverflow* watch = nullptr;
    return watch;
  }

  WatchingOverflow* outer_ = std::exchange(innermost(), this);
  bool has_seen_one_ = false;
};

}  // namespace shoal
