#pragma once

#include <utility>

namespace shoal {

/// While it lives, this thread starts work that it will not wait for soon, since it has much more
/// to record. A GPU's driver then submits that work from another thread.
class RecordingAhead {
 public:
  RecordingAhead() = default;
  ~RecordingAhead() { flag() = outer_; }
  RecordingAhead(const RecordingAhead&) = delete;
  RecordingAhead& operator=(const RecordingAhead&) = delete;

  static bool is_on() { return flag(); }

 private:
  static bool& flag() {
    thread_local bool on = false;
    return on;
  }

  bool outer_ = std::exchange(flag(), true);
};

}  // namespace shoal
