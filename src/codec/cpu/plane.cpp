#include "codec/cpu/plane.h"

#include <utility>

#include "codec/cpu/simd/simd.h"

namespace shoal::codec {
namespace {

std::int64_t row_number(const Extent& at, const Extent& extent) {
  return (at[0] * extent[1] + at[1]) * extent[2] + at[2];
}

std::int64_t room_for(const Extent& extent) {
  return tap_reach + rows_of(extent) * (extent[last_axis] + tap_reach);
}

}  // namespace

Plane::Plane(const Extent& extent)
    : Plane(extent, Buffer<std::int32_t>(room_for(extent)),
            Buffer<std::int32_t>(room_for(extent))) {}

Plane::Plane(const Extent& extent, Buffer<std::int32_t> cells, Buffer<std::int32_t> errors)
    : empty(cells_of(extent) == 0),
      extent_(extent),
      values_(std::move(cells)),
      residuals_(std::move(errors)) {
  for (std::int64_t row = 0; row <= rows_of(extent); ++row) {
    std::fill_n(values(row) - tap_reach, tap_reach, absent);
    std::fill_n(residuals(row) - tap_reach, tap_reach, 0);
  }
}

std::vector<Plane> Plane::for_bands(const Recipe& recipe, const Extent& brick, std::size_t count) {
  const std::vector<Place> places = recipe.places(brick);
  const auto extent_of = [&](std::size_t band) { return places[recipe.bands[band].node].extent; };
  std::vector<std::int64_t> rooms;
  for (std::size_t band = 0; band < count; ++band) rooms.push_back(room_for(extent_of(band)));
  const auto cells = buffers_of<std::int32_t>(rooms);
  const auto errors = buffers_of<std::int32_t>(rooms);
  std::vector<Plane> planes;
  for (std::size_t band = 0; band < count; ++band) {
    planes.push_back({extent_of(band), cells[band], errors[band]});
  }
  return planes;
}

Neighbours::Neighbours(const Recipe& recipe, std::span<const Plane> planes, int band, Wanted wanted)
    : recipe_(recipe),
      planes_(planes),
      band_(band),
      wanted_(wanted),
      absent_row_(planes[band].width() + slack, absent),
      zero_row_(absent_row_.size()) {
  const Extent& extent = planes[band].extent();
  row_.width = extent[last_axis];
  for (int axis = 0; axis < last_axis; ++axis) outside_[axis].resize(extent[axis]);
  for (int tap = 0; tap < recipe.tap_count(); ++tap) {
    row_offsets_[tap] = row_number(recipe.taps[tap], extent);
    for (int axis = 0; axis < last_axis; ++axis) {
      for (std::int64_t at = 0; at < extent[axis]; ++at) {
        const std::int64_t there = at + recipe.taps[tap][axis];
        if (there < 0 || there >= extent[axis]) outside_[axis][at] |= 1U << tap;
      }
    }
  }
  for (Resampled& link : resampled_) link.values = link.residuals = zero_row_;
}

const Row& Neighbours::row(const Extent& at) {
  const Plane& plane = planes_[band_];
  const std::int64_t number = row_number(at, plane.extent());
  row_.values = plane.values(number);
  row_.residuals = plane.residuals(number);
  const std::uint32_t outside = outside_[0][at[0]] | outside_[1][at[1]] | outside_[2][at[2]];
  for (int tap = 0; tap < recipe_.tap_count(); ++tap) {
    const std::int64_t offset =
        row_offsets_[tap] * (row_.width + tap_reach) + recipe_.taps[tap][last_axis];
    const bool inside = (outside >> tap & 1U) == 0;
    row_.term_values[tap] = inside ? row_.values + offset : absent_row_.data();
    row_.term_residuals[tap] = inside ? row_.residuals + offset : zero_row_.data();
  }
  for (int link = 0; link < link_count; ++link) find_link(link, at);
  return row_;
}

void Neighbours::find_link(int link, const Extent& at) {
  const int term = recipe_.tap_count() + link;
  const int other = recipe_.bands[band_].links[link];
  if (other < 0 || planes_[other].empty) {
    row_.term_values[term] = row_.term_residuals[term] = zero_row_.data();
    return;
  }
  const Plane& plane = planes_[other];
  const Extent& own_splits = recipe_.nodes[recipe_.bands[band_].node].splits;
  const Extent& splits = recipe_.nodes[recipe_.bands[other].node].splits;
  const auto across = [&](int axis, std::int64_t position) {
    return std::min(position << own_splits[axis] >> splits[axis], plane.extent()[axis] - 1);
  };
  const std::int64_t number =
      row_number({across(0, at[0]), across(1, at[1]), across(2, at[2]), 0}, plane.extent());
  const std::int32_t* values = plane.values(number);
  const std::int32_t* residuals = plane.residuals(number);
  if (own_splits[last_axis] != splits[last_axis] || plane.width() < row_.width) {
    Resampled& copy = resampled_[link];
    if (copy.sources.empty()) {
      copy.sources.resize(row_.width + slack);
      for (std::int64_t x = 0; x < std::ssize(copy.sources); ++x) {
        copy.sources[x] = static_cast<std::int32_t>(across(last_axis, x));
      }
    }
    if (std::exchange(copy.source_row, number) != number) {
      const auto resample = [&](const std::int32_t* cells, std::vector<std::int32_t>& target) {
        simd::resample(cells, copy.sources.data(), own_splits[last_axis] > splits[last_axis],
                       row_.width, target.data());
      };
      resample(values, copy.values);
      if (wanted_ == with_residuals) resample(residuals, copy.residuals);
    }
    values = copy.values.data();
    residuals = copy.residuals.data();
  }
  row_.term_values[term] = values;
  row_.term_residuals[term] = residuals;
}

}  // namespace shoal::codec
