#pragma once

#include <span>

#include "graph/plan.h"
#include "graph/schedule.h"

namespace shoal {

/// Adds the pending work behind `roots` to an empty plan. Its outputs become the roots, and then
/// the arrays that this returns, whose values must be kept. Needs the planning lock.
std::vector<Array> write_plan(Plan& plan, std::span<const Array> roots,
                              std::span<const Array> parameters);

}  // namespace shoal
