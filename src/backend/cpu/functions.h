#pragma once

#include "backend/cpu/simd/simd.h"

namespace shoal::cpu {

/// `op` on arguments of type `from`, giving `to`. For `where`, `from` is that of the choices.
Function find_function(Op op, DType from, DType to);

}  // namespace shoal::cpu
