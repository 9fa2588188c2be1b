#pragma once

#include <mutex>
#include <span>

#include "core/fork.h"
#include "graph/node.h"
#include "graph/plan.h"

namespace shoal {

/// One thread at a time plans, runs kernels or touches a storage. Kernels fill the machine on their
/// own, so little is lost.
ForkAware<std::recursive_mutex>& evaluation_mutex();
inline auto evaluation_lock() { return std::unique_lock(evaluation_mutex()); }

/// Evaluates `roots` and returns the plan that did it. Its first outputs are the roots, and it can
/// be replayed with other storages in place of those of `parameters`.
Plan evaluate(std::span<const Array> roots, std::span<const Array> parameters = {});

}  // namespace shoal
