#include "codec/cpu/corrections.h"

#include <ranges>

#include "codec/cpu/simd/simd.h"

namespace shoal::codec {
namespace {

/// Corrections cluster, so a gap hints at the next.
int context_after(std::uint32_t gap) {
  return band_contexts + std::min(static_cast<int>(std::bit_width(gap)) / 2, gap_contexts - 1);
}

}  // namespace

std::vector<std::vector<Symbol>> find_corrections(const Integers& integers,
                                                  const std::int32_t* approximation) {
  const Grid grid = integers.grid;
  const std::int32_t centre = grid.centre();
  const std::int32_t half = grid.step / 2;
  const std::int64_t cells = cells_of(integers.extent);
  std::vector<std::vector<Symbol>> segments;
  const Buffer<std::int32_t> misses(segment_cells);
  for (std::int64_t start = 0; start < cells; start += segment_cells) {
    const auto count = static_cast<std::uint32_t>(std::min(segment_cells, cells - start));
    const std::int32_t* const wanted = &integers.values[start];
    const std::int32_t* const given = approximation + start;
    const std::int64_t missed = simd::find_misses(wanted, given, count, grid, misses.data());

    std::vector<Symbol>& symbols = segments.emplace_back();
    symbols.reserve(2 * missed + 1);
    std::uint32_t next = 0;
    int context = band_contexts + gap_contexts - 1;
    for (const std::uint32_t at : std::span(misses.data(), missed)) {
      if (integers.mask && integers.mask[start + at] != 0) continue;
      const std::int32_t error = wanted[at] - std::clamp(given[at] + centre, grid.low, grid.high);
      symbols.push_back({context, at - next});
      symbols.push_back(
          {correction_context, fold((error + (error < 0 ? -half : half)) / grid.step) - 1});
      context = context_after(at - next);
      next = at + 1;
    }
    if (!symbols.empty()) symbols.push_back({context, count - next});
  }
  return segments;
}

Words write_corrections(const Recipe& recipe, std::span<const Symbol> segment) {
  // From a state of 1 a lane always has words, so one without can mean no corrections.
  LaneWriter lane(segment.empty() ? 0 : 1);
  for (const Symbol& symbol : std::views::reverse(segment)) {
    lane.put(recipe.tables[symbol.context], symbol.number);
  }
  return lane.finish();
}

void apply_corrections(const Recipe& recipe, const Grid& grid,
                       std::span<const std::span<const std::byte>> segments,
                       std::span<std::int32_t> cells) {
  const std::int32_t centre = grid.centre();
  for (std::int32_t& cell : cells) cell += centre;
  for (const std::span<const std::byte> segment : segments) {
    std::span<std::int32_t> rest = cells.first(std::min<std::size_t>(segment_cells, cells.size()));
    cells = cells.subspan(rest.size());
    if (segment.empty()) continue;
    LaneReader lane(segment);
    for (int context = band_contexts + gap_contexts - 1;;) {
      const std::uint32_t gap = lane.get(recipe.tables[context]);
      if (gap >= rest.size()) break;
      rest[gap] = std::clamp(rest[gap], grid.low, grid.high) +
                  grid.step * unfold(lane.get(recipe.tables[correction_context]) + 1);
      rest = rest.subspan(gap + 1);
      context = context_after(gap);
    }
  }
}

}  // namespace shoal::codec
