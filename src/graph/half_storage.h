#pragma once

// Chooses the f32 results that a device keeps as f16 between its kernels.
//
// A result that was recorded in f16 precision qualifies if every reader's kernel can widen it, and
// either a product would round it anyway or it is a layer's output. Small heads, sums and whatever
// the program holds stay f32. The choice does not depend on lengths, and so neither do pipelines.

#include "graph/schedule.h"

namespace shoal {

/// Sets `is_half`. A cast from f16 gets it too, if its readers can take the f16 array instead.
void choose_half_storage(Schedule& schedule, const Capabilities& device);

/// Whether a product may round its operands to f16.
bool rounds_operands(const Node& product);

/// For an attention or its gradient.
bool attends_on_matrix_units(const Node& node, const Capabilities& device);

/// Whether it or an input is f64, whose launch may go to the CPU.
bool involves_double(const Node& node);

}  // namespace shoal
