#pragma once

// Complex arithmetic, composed from real functions on views, so that it costs no kernel.

#include <initializer_list>

#include "ops/common.h"

namespace shoal {

/// A complex array as reals, with a last axis of length 2; a view.
Array as_pairs(const Array& x);
/// The reverse, from f32 or f64. It is a view if the pairs lie as complex numbers do.
Array from_pairs(const Array& pairs);

Array cast_complex(const Array& x, DType dtype, decltype(astype) cast);
Array apply_complex(Op op, std::initializer_list<Array> arguments, DType dtype);

[[noreturn]] void refuse_complex(std::string_view function);

}  // namespace shoal
