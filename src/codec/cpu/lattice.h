#pragma once

// The rounding of a rewritable stream. A cell goes to the nearest multiple of a step, and that
// multiple is coded exactly. The steps that one target can give differ by powers of three, so each
// rounding interval is a whole number of the finer ones, with the same centre. Rounding again, to
// any of these steps, therefore leaves a cell no further off than the coarsest step would alone.

#include <shoal/codec.h>

#include "codec/cpu/integers.h"

namespace shoal::codec {

/// The coarsest step that keeps `tolerance.bound`, or 0 if the cells' precision allows none.
double lattice_step(DType dtype, Target target, const Tolerance& tolerance);

/// Nothing, if a multiple of the step would be taken for the fill value.
std::optional<Grid> lattice_grid(DType dtype, const Survey& survey, const Tolerance& tolerance);

}  // namespace shoal::codec
