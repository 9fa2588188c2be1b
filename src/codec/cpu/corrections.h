#pragma once

// A wavelet keeps the error small only on average. The cells that it leaves more than half a step
// off are listed, each by the gap since the last and the steps to add.

#include "codec/cpu/integers.h"

namespace shoal::codec {

struct Symbol {
  int context;
  std::uint32_t number;
};

/// For each segment, its symbols in the order in which they are read; none if it needs none.
/// `approximation` is the inverse transform's result, relative to the grid's centre.
std::vector<std::vector<Symbol>> find_corrections(const Integers& integers,
                                                  const std::int32_t* approximation);

Words write_corrections(const Recipe& recipe, std::span<const Symbol> segment);

/// Turns the inverse transform's result into the brick's integers.
void apply_corrections(const Recipe& recipe, const Grid& grid,
                       std::span<const std::span<const std::byte>> segments,
                       std::span<std::int32_t> cells);

}  // namespace shoal::codec
