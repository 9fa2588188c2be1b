#include "ops/bindings.h"

#include "graph/in_place.h"
#include "graph/tape.h"
#include "graph/trace.h"
#include "graph/weak.h"

namespace shoal::bindings {

bool is_differentiated(const Array& x) { return Tape::watches(x); }

bool is_recording() { return Trace::current() != nullptr || Tape::current() != nullptr; }

void forbid_replay() {
  if (Trace* const trace = Trace::current()) trace->replayable = false;
}

bool is_traced(const Array& x) { return Node::of(x).traced; }

bool is_same(const Array& a, const Array& b) { return &Node::of(a) == &Node::of(b); }

bool is_view(const Array& x) {
  return is_any_of<primitive::Slice, primitive::Transpose, primitive::Reshape>(
      Node::of(x).primitive);
}

void finish_assignment(const Array& result) {
  if (!is_recording()) update_in_place(result);
}

Array weak_floats(const Array& in_single, const Array& in_double) {
  return weakened(in_single, weakened(in_double));
}

}  // namespace shoal::bindings
