#pragma once

// A forked child has one thread, and a copy of all that the others held. Shoal goes on working in
// it, or throws `Forked`: it never waits for a thread that is not there, and never delays a fork.

#include <shoal/error.h>
#include "base/export.h"

namespace shoal {

class SHOAL_PRIVATE_API Forked : public Error {
 public:
  using Error::Error;
};

/// How many forks lie between the first process and this one. What was made under another count
/// belongs to an ancestor.
int fork_count();

/// Whether a thread was `AtWork` when this process was forked.
bool forked_amid_work();

/// Marks a stretch in which this thread may hold a lock or leave something half made. It throws in
/// a process that was forked amid such a stretch.
class SHOAL_PRIVATE_API AtWork {
 public:
  AtWork() { begin(); }
  ~AtWork() { end(); }
  AtWork(const AtWork&) = delete;
  AtWork& operator=(const AtWork&) = delete;

  static void begin();
  static void end();
};

/// A mutex whose holder is `AtWork`.
template <class Mutex>
class ForkAware {
 public:
  void lock() {
    AtWork::begin();
    mutex_.lock();
  }

  bool try_lock() {
    AtWork::begin();
    if (mutex_.try_lock()) return true;
    AtWork::end();
    return false;
  }

  void unlock() {
    mutex_.unlock();
    AtWork::end();
  }

 private:
  Mutex mutex_;
};

}  // namespace shoal
