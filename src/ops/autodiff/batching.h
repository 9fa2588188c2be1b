#pragma once

// How each primitive is done for a whole batch of examples at once, which is what `vmap` needs.

#include "graph/node.h"

namespace shoal {

/// What a node reads: an array that all examples share, or theirs along a new first axis.
struct Mapped {
  Array array;
  bool is_batched;
};

/// The values of `node` for each of `count` examples. At least one input is batched, unless it
/// draws random values.
Array batched(const Node& node, const std::vector<Mapped>& inputs, std::int64_t count);

/// Inside `vmap`, marks new random values as differing between the examples.
Array drawn_for_each_example(Array fresh);

}  // namespace shoal
