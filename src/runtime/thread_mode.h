#pragma once

#include <utility>

namespace shoal {

/// A mode that is on for this thread while an object of the class lives.
template <class Tag>
class ThreadMode {
 public:
  ThreadMode() = default;
  ~ThreadMode() { flag() = outer_; }
  ThreadMode(const ThreadMode&) = delete;
  ThreadMode& operator=(const ThreadMode&) = delete;

  static bool is_on() { return flag(); }

 private:
  static bool& flag() {
    thread_local bool on = false;
    return on;
  }

  bool outer_ = std::exchange(flag(), true);
};

/// This thread starts work that it will not wait for soon, since it has much more to record. A
/// GPU's driver then submits that work from another thread.
using RecordingAhead = ThreadMode<struct RecordingAheadTag>;

/// Someone waits for this thread's first result. A GPU then compiles only the pipelines that these
/// sizes need, and in the background. Those for other sizes are left to the next unhurried plan.
using Hurrying = ThreadMode<struct HurryingTag>;

}  // namespace shoal
