#pragma once

#include <mutex>
#include <span>

#include "base/fork.h"
#include "graph/node.h"
#include "graph/plan.h"

namespace shoal {

/// Guards each node's inputs and tensor, and `Backend::prepare`. Kernels run, and GPUs are waited
/// for, without it. Two threads that need the same pending node may then both compute it.
std::unique_lock<ForkAware<std::recursive_mutex>> planning_lock();

/// Evaluates `roots` and returns the plan that did it. Its first outputs are the roots, and it can
/// be replayed with other storages in place of those of `parameters`.
Plan evaluate(std::span<const Array> roots, std::span<const Array> parameters = {});

/// Evaluates, on the CPU, the constants that the pending work behind `roots` reads.
void evaluate_constants(std::span<const Array> roots);

/// The tensor of `x`, which has no storage while `x` is pending.
Tensor tensor_of(const Array& x);

/// The same after evaluating it.
Tensor evaluated(const Array& x);

}  // namespace shoal
