#pragma once

// How a call leaves Python for the engine.
//
// Freeing an array that shares NumPy's memory takes the GIL, and may happen under the planning
// lock. So no thread may wait for that lock with the GIL in hand, and every call that might is made
// inside a `Working`.

#include <nanobind/nanobind.h>
#include <shoal/device.h>

#include <optional>

#include "base/fork.h"

namespace shoal::python {

/// Lets other Python threads run while it lives, and selects the device that Python has chosen.
class Working {
 public:
  Working();

 private:
  class WithoutGil {
   public:
    WithoutGil() = default;
    ~WithoutGil();
    WithoutGil(const WithoutGil&) = delete;
    WithoutGil& operator=(const WithoutGil&) = delete;

   private:
    PyThreadState* thread_ = PyEval_SaveThread();
  };

  std::optional<Device> device_;  // first, since reading it needs the GIL
  WithoutGil without_gil_;
  AtWork at_work_;
  std::optional<DeviceScope> scope_;
};

inline const nanobind::call_guard<Working> working;

/// For long work: throws what a signal's handler raises, such as KeyboardInterrupt.
void check_signals();

}  // namespace shoal::python
