#pragma once

#include "graph/node.h"

namespace shoal {

/// If `result` is a pending `Update` of a large array on the current device, which nothing else can
/// read, runs it now in that array's memory. A plan would copy the array first, since a plan that
/// fails, or that two threads run, needs its stored inputs again.
void update_in_place(const Array& result);

}  // namespace shoal
