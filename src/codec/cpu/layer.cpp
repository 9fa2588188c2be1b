#include "codec/cpu/layer.h"

#include <ranges>

#include "codec/cpu/wavelet.h"

namespace shoal::codec {
namespace {

/// Joins the known cells of a line by straight lines, and holds the outermost to its ends.
void bridge_gaps(std::int32_t* line, std::int64_t length, std::int64_t stride) {
  std::int64_t known = -1;
  for (std::int64_t at = 0; at <= length; ++at) {
    if (at < length && line[at * stride] == absent) continue;
    if (at > known + 1 && (known >= 0 || at < length)) {
      const std::int64_t from = line[(known < 0 ? at : known) * stride];
      const std::int64_t to = line[(at == length ? known : at) * stride];
      for (std::int64_t gap = known + 1; gap < at; ++gap) {
        line[gap * stride] =
            static_cast<std::int32_t>(from + (to - from) * (gap - known) / (at - known));
      }
    }
    known = at;
  }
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

  for (std::int64_t at = 0; at < count; ++at) {
    if (integers.mask[at] != 0) cells[at] = absent;
  }
  for (int axis = last_axis; axis >= 0; --axis) {
    const std::int64_t length = integers.extent[axis];
    const std::int64_t stride = strides_of(integers.extent)[axis];
    for (std::int64_t start = 0; length > 1 && start < count; start += length * stride) {
      for (std::int64_t line = 0; line < stride; ++line) {
        bridge_gaps(&cells[start + line], length, stride);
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
    layer.corrections_ =
        find_corrections(integers, from_bands(recipe, layer.planes, extent, step).data());
    return layer;
  }
  Plane& plane = layer.planes.emplace_back(extent);
  simd::quantise(integers.values.data(), step, step / 2, plane);
  for (std::int64_t row = 0; integers.mask && row < rows_of(extent); ++row) {
    const std::uint8_t* const mask = &integers.mask[row * plane.width()];
    std::transform(
        mask, mask + plane.width(), plane.values(row), plane.values(row),
        [](std::uint8_t special, std::int32_t value) { return special ? absent : value; });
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

void Layer::model(const Recipe& recipe) {
  bands_.resize(planes.size());
  for (int band = 0; band < std::ssize(planes); ++band) {
    if (planes[band].empty) continue;
    Modelled& modelled = bands_[band];
    const std::int64_t count = cells_of(planes[band].extent());
    if (!modelled.numbers) modelled = {Buffer<std::uint32_t>(count), Buffer<std::uint8_t>(count)};
    simd::model_band({recipe, planes, band, limits}, modelled.numbers.data(),
                     modelled.contexts.data());
  }
}

void Layer::count(Histogram& histogram) const {
  std::vector<std::array<std::uint32_t, token_count>> counts(context_count);
  for (std::size_t band = 0; band < planes.size(); ++band) {
    const std::uint32_t* const numbers = bands_[band].numbers.data();
    const std::uint8_t* const contexts = bands_[band].contexts.data();
    const std::int64_t cells = planes[band].empty ? 0 : cells_of(planes[band].extent());
    for (std::int64_t at = 0; at < cells; ++at) {
      if (contexts[at] != simd::skipped) ++counts[contexts[at]][token_of(numbers[at])];
    }
  }
  for (const Symbol& symbol : std::views::join(corrections_)) {
    ++counts[symbol.context][token_of(symbol.number)];
  }
  add_counts(histogram, counts);
}

std::pair<double, double> Layer::edge_cost() const {
  std::pair<double, double> result;
  for (const Plane& plane : std::span(planes).subspan(1)) {
    if (plane.empty) continue;
    const Extent& extent = plane.extent();
    const auto is_outer = [&](int axis, std::int64_t at) {
      return extent[axis] > 2 && (at == 0 || at == extent[axis] - 1);
    };
    std::array<std::int64_t, 2> bits{};
    std::array<std::int64_t, 2> cells{};
    for_each_row(extent, [&](const Extent& at, std::int64_t row) {
      const bool outer_row = is_outer(0, at[0]) || is_outer(1, at[1]) || is_outer(2, at[2]);
      const std::int32_t* const values = plane.values(row);
      for (std::int64_t x = 0; x < plane.width(); ++x) {
        const int side = outer_row || is_outer(last_axis, x) ? 1 : 0;
        bits[side] += std::bit_width(fold(values[x]));
        ++cells[side];
      }
    });
    result.first += static_cast<double>(bits[0] + bits[1]);
    result.second += bits[1] - static_cast<double>(bits[0] * cells[1]) / cells[0];
  }
  return result;
}

void Layer::write_bands(const Recipe& recipe, std::span<LaneWriter> lanes) const {
  const Table* const tables = recipe.tables.data();
  for (std::size_t band = planes.size(); band-- > 0;) {
    if (planes[band].empty) continue;
    const std::uint32_t* const numbers = bands_[band].numbers.data();
    const std::uint8_t* const contexts = bands_[band].contexts.data();
    const std::int64_t width = planes[band].width();
    for (std::int64_t row = rows_of(planes[band].extent()); row-- > 0;) {
      LaneWriter& lane = lanes[row % most_lanes];
      for (std::int64_t at = (row + 1) * width; at-- > row * width;) {
        if (contexts[at] != simd::skipped) lane.put(tables[contexts[at]], numbers[at]);
      }
    }
  }
}

std::vector<Words> Layer::write_corrections(const Recipe& recipe) const {
  std::vector<Words> segments;
  for (const std::vector<Symbol>& symbols : corrections_) {
    // From a state of 1 a lane always has words, so one without can mean no corrections.
    LaneWriter lane(symbols.empty() ? 0 : 1);
    for (const Symbol& symbol : std::views::reverse(symbols)) {
      lane.put(recipe.tables[symbol.context], symbol.number);
    }
    segments.push_back(lane.finish());
  }
  return segments;
}

}  // namespace shoal::codec
