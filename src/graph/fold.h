#pragma once

#include "graph/node.h"

namespace shoal {

/// The most elements that are worth computing without a plan.
inline constexpr std::int64_t small_enough_to_fold = 4096;

/// Computes a constant at once, if it and its inputs are small or uniform. A model's arithmetic on
/// shapes is thousands of such nodes, and a plan for each would cost more than the model's kernels.
void fold_if_small(Node& node);

/// Evaluates a view of a stored array, or one small elementwise function of arrays on the host,
/// whose plan would take far longer than its work. Needs the planning lock.
bool compute_if_trivial(Node& node);

}  // namespace shoal
