#include "ops/bindings.h"

#include "graph/tape.h"
#include "graph/trace.h"
#include "graph/weak.h"

namespace shoal::bindings {

bool is_differentiated(const Array& x) { return Tape::watches(x); }

bool is_recording() { return Trace::current() != nullptr || Tape::current() != nullptr; }

void forbid_replay() {
  if (Trace* const trace = Trace::current()) trace->replayable = false;
}

Array weak_floats(const Array& in_single, const Array& in_double) {
  return weakened(in_single, weakened(in_double));
}

}  // namespace shoal::bindings
