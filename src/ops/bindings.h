#pragma once

// What a language binding needs of the graph, beyond the public headers.

#include <shoal/array.h>
#include "base/export.h"

namespace shoal::bindings {

/// Whether a gradient is being taken through `x`, in any thread.
SHOAL_PRIVATE_API bool is_differentiated(const Array& x);

/// Whether this thread is inside a function that is being compiled or differentiated.
SHOAL_PRIVATE_API bool is_recording();

/// Keeps the function that this thread is compiling, if any, from being replayed.
SHOAL_PRIVATE_API void forbid_replay();

/// Whether `x` comes from the arguments of a function that is being compiled or mapped.
SHOAL_PRIVATE_API bool is_traced(const Array& x);

/// Whether both are one value, and not merely equal.
SHOAL_PRIVATE_API bool is_same(const Array& a, const Array& b);

/// Whether `x` was made by slicing, transposing or reshaping another array.
SHOAL_PRIVATE_API bool is_view(const Array& x);

/// Call it after an assignment has replaced an array by `result`. If that array was large and
/// computed, and nothing else can read it, its memory is updated now, which spares a copy.
SHOAL_PRIVATE_API void finish_assignment(const Array& result);

/// Floats that take the precision of the array that they meet, as a Python float does. Both arrays
/// must be new.
SHOAL_PRIVATE_API Array weak_floats(const Array& in_single, const Array& in_double);

}  // namespace shoal::bindings
