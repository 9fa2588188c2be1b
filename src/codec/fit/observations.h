#pragma once

// Cells drawn from a band, for fitting.

#include <random>

#include "codec/cpu/layer.h"

namespace shoal::codec {

/// The cells that `band` has to code in these layers.
inline std::int64_t cells_in(std::span<const Layer> layers, int band) {
  std::int64_t cells = 0;
  for (const Layer& layer : layers) {
    if (!layer.planes[band].empty) cells += cells_of(layer.planes[band].extent());
  }
  return cells;
}

/// Every `stride`-th cell of a row, from `first`.
struct Spot {
  const Layer* layer;
  std::int64_t row;
  std::int64_t first;
  std::int64_t stride;
};

/// About one in `spacing` of those cells, the same ones each time.
inline std::vector<Spot> spots_in(std::span<const Layer> layers, int band, std::int64_t spacing) {
  std::minstd_rand random;
  const auto below = [&](std::int64_t count) {
    return static_cast<std::int64_t>(random()) % count;
  };
  std::vector<Spot> spots;
  for (const Layer& layer : layers) {
    const Plane& plane = layer.planes[band];
    if (plane.empty) continue;
    // Finding a row costs more than reading a cell, so each gives several.
    const std::int64_t rows = rows_of(plane.extent());
    const std::int64_t stride = std::clamp<std::int64_t>(plane.width() / 6, 1, spacing);
    const std::int64_t row_stride = std::min(spacing / stride, rows);
    for (std::int64_t first = 0; first + row_stride <= rows; first += row_stride) {
      spots.push_back({&layer, first + below(row_stride), below(stride), stride});
    }
  }
  return spots;
}

/// With the absent ones.
inline std::int64_t cells_at(std::span<const Spot> spots, int band) {
  std::int64_t cells = 0;
  for (const Spot& spot : spots) {
    cells += ceil_div(spot.layer->planes[band].width() - spot.first, spot.stride);
  }
  return cells;
}

/// Calls `visit(layer, row, x)` for the spots' cells that are not absent.
template <class Visit>
void observe(const Recipe& recipe, std::span<const Spot> spots, int band, Neighbours::Wanted wanted,
             const Visit& visit) {
  const Layer* current = nullptr;
  std::optional<Neighbours> neighbours;
  for (const Spot& spot : spots) {
    if (spot.layer != current) {
      neighbours.emplace(recipe, (current = spot.layer)->planes, band, wanted);
    }
    const Plane& plane = current->planes[band];
    const Row& row = neighbours->row(coordinates_of(spot.row * plane.width(), plane.extent()));
    for (std::int64_t x = spot.first; x < row.width; x += spot.stride) {
      if (row.values[x] != absent) visit(*current, row, x);
    }
  }
}

using Terms = std::array<std::int32_t, most_terms>;

/// What a cell's weights multiply, and the reference that their sum is added to.
inline std::int32_t value_terms(const Row& row, std::int64_t x, int taps, int band, Terms& terms) {
  std::int32_t reference = 0;
  for (int tap = 0; band == 0 && tap < taps - 2; ++tap) {
    if (row.term_values[tap][x] == absent) continue;
    reference = row.term_values[tap][x];
    break;
  }
  for (int term = 0; term < taps + link_count; ++term) {
    const std::int32_t value = row.term_values[term][x];
    terms[term] = term >= taps ? value : value == absent ? 0 : value - reference;
  }
  return reference;
}

/// What its gains multiply.
inline void size_terms(const Row& row, std::int64_t x, int taps, Terms& terms) {
  std::int32_t reference = 0;
  for (int tap = 0; tap < taps - 2; ++tap) {
    if (row.term_values[tap][x] == absent) continue;
    reference = row.term_residuals[tap][x];
    break;
  }
  for (int term = 0; term < taps + link_count; ++term) {
    const bool is_absent = term < taps && row.term_values[term][x] == absent;
    terms[term] = std::abs(is_absent ? reference : row.term_residuals[term][x]);
  }
}

}  // namespace shoal::codec
