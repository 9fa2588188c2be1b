#pragma once

// The encoder's view of a brick's mask or values under one recipe: quantised, then modelled, then
// either counted or written.

#include <algorithm>

#include "codec/cpu/corrections.h"

namespace shoal::codec {

using Histogram = std::vector<Counts>;

template <class Part>
void add_counts(Histogram& histogram, const Part& part) {
  for (std::size_t context = 0; context < histogram.size(); ++context) {
    std::ranges::transform(histogram[context], part[context], histogram[context].begin(),
                           std::plus{});
  }
}

class Layer {
 public:
  static Layer of_values(const Integers& integers, const Recipe& recipe);
  static Layer of_mask(const Integers& integers);

  /// Finds the residuals, numbers and contexts. It may be repeated as the weights are fitted.
  void model(const Recipe& recipe);

  /// These need `model` first.
  void count(Histogram& histogram) const;
  void write_bands(const Recipe& recipe, std::span<LaneWriter> lanes) const;

  /// Roughly the bits of the detail bands, and those that their outer cells add by being outer.
  [[nodiscard]] std::pair<double, double> edge_cost() const;

  [[nodiscard]] std::vector<Words> write_corrections(const Recipe& recipe) const;

  std::vector<Plane> planes;
  Limits limits;

 private:
  struct Modelled {
    Buffer<std::uint32_t> numbers;
    Buffer<std::uint8_t> contexts;
  };

  std::vector<Modelled> bands_;
  std::vector<std::vector<Symbol>> corrections_;
};

/// What the wavelet transforms: relative to the grid's centre, with special cells smoothed over.
Buffer<std::int32_t> wavelet_input(const Integers& integers);

}  // namespace shoal::codec
