#pragma once

// The encoder's view of a brick's mask or values under one recipe.

#include "codec/cpu/corrections.h"

namespace shoal::codec {

/// Quantised bands.
struct Layer {
  static Layer of_values(const Integers& integers, const Recipe& recipe);
  static Layer of_mask(const Integers& integers);

  /// What a wavelet's values need to keep the bound; nothing for a flat recipe.
  [[nodiscard]] std::vector<std::vector<Symbol>> corrections(const Integers& integers,
                                                             const Recipe& recipe) const;

  void write_bands(const Recipe& recipe, std::span<LaneWriter> lanes) const;

  std::vector<Plane> planes;
  Limits limits;
};

/// What the wavelet transforms: relative to the grid's centre, with special cells smoothed over.
Buffer<std::int32_t> wavelet_input(const Integers& integers);

}  // namespace shoal::codec
