#include "codec/cpu/layer.h"

#include <algorithm>

#include "codec/cpu/wavelet.h"

namespace shoal::codec {
namespace {

/// Joins the known cells of a line by straight lines, and holds the outermost to its ends.
/// Returns whether there was any such gap.
bool bridge_gaps(std::int32_t* line, std::int64_t length, std::int64_t stride) {
  bool had_gap = false;
  std::int64_t known = -1;
  for (std::int64_t at = 0; at <= length; ++at) {
    if (at < length && line[at * stride] == absent) continue;
    if (at > known + 1 && (known >= 0 || at < length)) {
      const std::int64_t from = line[(known < 0 ? at : known) * stride];
      const std::int64_t to = line[(at == length ? known : at) * stride];
      for (std::int64_t gap = known + 1; gap < at; ++gap) {
        const std::int64_t rise = from == to ? 0 : (to - from) * (gap - known) / (at - known);
        line[gap * stride] = static_cast<std::int32_t>(from + rise);
      }
      had_gap = true;
    }
    known = at;
  }
  return had_gap;
}

}  // namespace

Buffer<std::int32_t> wavelet_input(const Integers& integers) {
  const std::int64_t count = cells_of(integers.extent);
  const std::int32_t centre = integers.grid.centre();
  if (centre == 0 && !integers.mask) return integers.values;
  Buffer<std::int32_t> cells(count);
  std::transform(integers.values.data(), &integers.values[count], cells.data(),
                 [centre](std::int32_t value) { return value - centre; });
  if (!integers.mask) return cells;

  std::transform(integers.mask.data(), &integers.mask[count], cells.data(), cells.data(),
                 [](std::uint8_t special, std::int32_t cell) { return special ? absent : cell; });
  const std::int64_t width = integers.extent[last_axis];
  for (int axis = last_axis; axis >= 0; --axis) {
    const std::int64_t length = integers.extent[axis];
    const std::int64_t stride = strides_of(integers.extent)[axis];
    for (std::int64_t start = 0; length > 1 && start < count; start += length * stride) {
      // Once the rows are bridged, each is absent all along or nowhere.
      for (std::int64_t line = 0; line < stride; ++line) {
        if (!bridge_gaps(&cells[start + line], length, stride)) line += width - 1;
      }
    }
  }
  std::replace(cells.data(), &cells[count], absent, 0);
  return cells;
}

Layer Layer::of_values(const Integers& integers, const Recipe& recipe) {
  const Extent& extent = integers.extent;
  const std::int32_t step = integers.grid.step;
  Layer layer;
  layer.limits = limits_of(integers.grid, recipe);
  if (recipe.is_wavelet()) {
    layer.planes = to_bands(recipe, wavelet_input(integers).data(), extent, step);
    return layer;
  }
  Plane& plane = layer.planes.emplace_back(extent);
  simd::quantise(integers.values.data(), step, step / 2, plane);
  if (!integers.mask) return layer;
  plane.empty = true;
  for (std::int64_t row = 0; row < rows_of(extent); ++row) {
    const std::uint8_t* const mask = &integers.mask[row * plane.width()];
    std::transform(
        mask, mask + plane.width(), plane.values(row), plane.values(row),
        [](std::uint8_t special, std::int32_t value) { return special ? absent : value; });
    plane.empty = plane.empty &&
                  std::all_of(plane.values(row), plane.values(row) + plane.width(),
                              [](std::int32_t value) { return value == 0 || value == absent; });
  }
  return layer;
}

Layer Layer::of_mask(const Integers& integers) {
  Layer layer;
  layer.limits = mask_limits(integers.specials.size());
  const Plane& plane = layer.planes.emplace_back(integers.extent);
  for (std::int64_t row = 0; row < rows_of(plane.extent()); ++row) {
    std::copy_n(&integers.mask[row * plane.width()], plane.width(), plane.values(row));
  }
  return layer;
}

std::vector<std::vector<Symbol>> Layer::corrections(const Integers& integers,
                                                    const Recipe& recipe) const {
  if (!recipe.is_wavelet()) return {};
  return find_corrections(integers,
                          from_bands(recipe, planes, integers.extent, integers.grid.step).data());
}

void Layer::write_bands(const Recipe& recipe, std::span<LaneWriter> lanes) const {
  std::vector<std::pair<Buffer<std::uint32_t>, Buffer<std::uint8_t>>> modelled(planes.size());
  for (int band = 0; band < std::ssize(planes); ++band) {
    if (planes[band].empty) continue;
    const std::int64_t count = cells_of(planes[band].extent());
    modelled[band] = {Buffer<std::uint32_t>(count), Buffer<std::uint8_t>(count)};
    simd::model_band({recipe, planes, band, limits}, modelled[band].first.data(),
                     modelled[band].second.data());
  }
  const Table* const tables = recipe.tables.data();
  for (std::size_t band = planes.size(); band-- > 0;) {
    if (planes[band].empty) continue;
    const std::uint32_t* const numbers = modelled[band].first.data();
    const std::uint8_t* const contexts = modelled[band].second.data();
    const std::int64_t width = planes[band].width();
    for (std::int64_t row = rows_of(planes[band].extent()); row-- > 0;) {
      LaneWriter& lane = lanes[row % most_lanes];
      for (std::int64_t at = (row + 1) * width; at-- > row * width;) {
        if (contexts[at] != simd::skipped) lane.put(tables[contexts[at]], numbers[at]);
      }
    }
  }
}

}  // namespace shoal::codec
