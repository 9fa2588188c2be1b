#pragma once

// Weak floats are those made of numbers and integers alone, whose precision nobody chose. They take
// the precision of the typed array that they meet. So that this loses nothing, one in single
// precision also records itself in double. That form is computed only if it meets f64.

#include <span>

#include "graph/node.h"

namespace shoal {

inline bool is_weak(const Array& x) { return Node::of(x).weak; }

/// Whether `x` is real or complex, in a precision that somebody chose.
inline bool is_typed_float(const Array& x) { return is_inexact(x.dtype()) && !is_weak(x); }

/// A weak array as f64 or complex128, which was never rounded to single precision.
Array in_double(const Array& x);

/// Marks a new array as weak. It must be in double precision.
Array weakened(Array fresh);

/// The same for one in single precision, with its double form and the arrays that both come from.
Array weakened(Array fresh, Array values, std::span<const Array> inputs = {});

/// Makes a new node weak if all its float inputs are. A cast chooses a type, and so never is.
void inherit_weakness(Node& node);

}  // namespace shoal
