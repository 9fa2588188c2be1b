#include "working.h"

#include <chrono>
#include <thread>

#include "module.h"

namespace shoal::python {

Working::Working() : device_(chosen_device()) {
  if (device_) scope_.emplace(*device_);
}

Working::WithoutGil::~WithoutGil() {
  try {
    PyEval_RestoreThread(thread_);
  } catch (...) {
    // Python ends a daemon thread that comes back during shutdown by unwinding its stack, which
    // would abort the process here. The thread waits for the end instead.
    while (true) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

void check_signals() {
  const nanobind::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw nanobind::python_error();
}

}  // namespace shoal::python
