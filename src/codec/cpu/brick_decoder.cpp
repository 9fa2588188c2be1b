#include "codec/cpu/brick_decoder.h"

#include <cmath>

#include "codec/cpu/corrections.h"
#include "codec/cpu/integers.h"
#include "codec/cpu/wavelet.h"
#include "codec/format/packing.h"

namespace shoal::codec {
namespace {

Buffer<std::uint8_t> decode_mask(const Recipe& recipe, const Extent& extent, std::size_t specials,
                                 std::span<LaneReader> lanes) {
  const Plane plane(extent);
  simd::decode_band({recipe, {&plane, 1}, 0, mask_limits(specials)}, nullptr, lanes);
  Buffer<std::uint8_t> mask(cells_of(extent));
  for (std::int64_t row = 0; row < rows_of(extent); ++row) {
    std::transform(plane.values(row), plane.values(row) + plane.width(), &mask[row * plane.width()],
                   [&](std::uint32_t value) { return std::min<std::uint32_t>(value, specials); });
  }
  return mask;
}

/// The smallest all-low node that is no coarser than `level`, and the number of bands below it.
std::pair<int, int> node_for(const Recipe& recipe, int level) {
  int node = 0;
  int end = static_cast<int>(recipe.nodes.size());
  while (!recipe.nodes[node].is_band() &&
         recipe.nodes[node].splits[recipe.nodes[node].axis] < level) {
    end = recipe.nodes[node++].high_child;
  }
  return {node, (end - node + 1) / 2};
}

/// Takes the wavelet's gain out of a low node, and thins the mask to match.
void make_preview(const Recipe& recipe, const Extent& brick, int node, std::int32_t centre,
                  std::int32_t* integers, std::uint8_t* mask) {
  const std::vector<Place> places = recipe.places(brick);
  double gain = 1;
  for (int above = 0; above < node; ++above) {
    if (places[above].extent[recipe.nodes[above].axis] > 1) gain *= low_gain;
  }
  const Extent& extent = places[node].extent;
  Extent strides = strides_of(brick);
  for (int axis = 0; axis < axes; ++axis) strides[axis] <<= recipe.nodes[node].splits[axis];
  for (std::int64_t at = 0; at < cells_of(extent); ++at) {
    integers[at] = static_cast<std::int32_t>(std::lround(integers[at] / gain)) + centre;
    if (mask != nullptr) mask[at] = mask[offset_of(coordinates_of(at, extent), strides)];
  }
}

DecodedBrick decode_coded(const Record& record, DType dtype, const Extent& extent,
                          const Model& model, int level) {
  const Header& header = record.header;
  const Recipe& recipe = *model[header.role];
  std::vector<LaneReader> lanes(record.lanes.begin(), record.lanes.begin() + lanes_of(extent));
  Buffer<std::uint8_t> mask;
  if (!header.specials.empty()) {
    mask = decode_mask(*model[mask_role], extent, header.specials.size(), lanes);
  }

  // Low bits belong to single cells.
  const auto [node, bands] = node_for(recipe, header.grid.low_bits > 0 ? 0 : level);
  std::vector<Plane> planes = Plane::for_bands(recipe, extent, bands);
  for (int band = 0; band < bands; ++band) {
    Plane& plane = planes[band];
    plane.empty |= header.empty[band];
    if (plane.empty) continue;
    simd::decode_band({recipe, planes, band, limits_of(header.grid, recipe)},
                      recipe.is_wavelet() ? nullptr : mask.data(), lanes);
  }

  const Buffer<std::int32_t> integers = from_bands(recipe, planes, extent, header.grid.step, node);
  if (node > 0) {
    make_preview(recipe, extent, node, header.grid.centre(), integers.data(), mask.data());
  } else if (recipe.is_wavelet()) {
    apply_corrections(recipe, header.grid, std::span(record.lanes).subspan(lanes.size()),
                      {integers.data(), static_cast<std::size_t>(cells_of(extent))});
  }
  const Cells cells(dtype, recipe.places(extent)[node].extent);
  from_integers(header, integers.data(), mask.data(), record.payload, cells);
  return {cells, recipe.nodes[node].splits};
}

}  // namespace

DecodedBrick decode_brick(const Record& record, DType dtype, const Extent& extent,
                          const Model& model, int level) {
  if (record.kind == Kind::coded) return decode_coded(record, dtype, extent, model, level);
  const Cells cells(dtype, extent);
  if (record.kind == Kind::packed) {
    unpack(record.payload, cells);
  } else if (record.kind == Kind::stored) {
    std::ranges::copy(record.payload, cells.buffer.data());
  } else {
    cells.visit([&]<class T>(std::span<T> values) {
      T value = 0;
      std::memcpy(&value, record.payload.data(), sizeof value);
      std::ranges::fill(values, value);
    });
  }
  return {cells};
}

}  // namespace shoal::codec
