#include "codec/gpu/wavefront.h"

#include <map>
#include <utility>

namespace shoal::codec {
namespace {

/// As in shaders/wavefront.wgsl.
constexpr std::int64_t replayed_steps = 16;

/// The offsets along a row that its window covers, and where the first of them lies in `window`.
struct Span {
  std::int64_t lead = 0;
  std::int64_t tail = 0;
  std::int64_t head = 0;
};

Extent row_of_tap(const Extent& tap) { return {tap[0], tap[1], tap[2], 0}; }

}  // namespace

Wavefront::Wavefront(const Recipe& recipe, const Extent& nominal)
    : recipe_(recipe),
      places_(recipe.places(nominal)),
      lag_(std::ranges::any_of(recipe.taps, [](const Extent& tap) { return tap[last_axis] > 0; })
               ? 2
               : 1) {
  for (int band = 0; band < std::ssize(recipe.bands); ++band) {
    const Extent& extent = extent_of(band);
    if (cells_of(extent) > 0) most_band_steps_ = std::max(most_band_steps_, steps_of(extent));
  }
  for (int band = 0; band < std::ssize(recipe.bands); ++band) {
    if (cells_of(extent_of(band)) == 0) continue;
    history_steps_ = std::max(history_steps_, history_of(extent_of(band)));
  }
}

std::int64_t Wavefront::history_of(const Extent& band) const {
  std::int64_t longest_delay = 0;
  for (const Extent& tap : recipe_.taps) {
    const std::int64_t rows_back =
        (std::abs(tap[0]) * band[1] + std::abs(tap[1])) * band[2] + std::abs(tap[2]);
    const std::int64_t wait = period_of(band) - most_lanes * lag_;
    const std::int64_t delay = rows_back * lag_ + ceil_div(rows_back, most_lanes) * wait;
    longest_delay = std::max(longest_delay, std::min(delay, steps_of(band)));
  }
  // A single row has no other to look back on.
  if (rows_of(band) == 1) longest_delay = 0;
  const std::int64_t spare = is_long() ? 2 * replayed_steps : tap_reach;
  return static_cast<std::int64_t>(std::bit_ceil<std::uint64_t>(longest_delay + spare));
}

std::int64_t Wavefront::dispatch_steps() const {
  // Some drivers end an invocation's loops after 65,535 rounds in all.
  return recipe_.network ? 2048 : 16384;
}

std::int64_t Wavefront::period_of(const Extent& band) const {
  return std::max(band[last_axis] + lag_ - 1, most_lanes * lag_);
}

std::int64_t Wavefront::steps_of(const Extent& band) const {
  const std::int64_t last_row = rows_of(band) - 1;
  return last_row / most_lanes * period_of(band) + last_row % most_lanes * lag_ + band[last_axis] +
         lag_;
}

Shader Wavefront::shader() const {
  Shader shader = forecasting("decode_band", recipe_, "p.band");
  const bool looks_down =
      std::ranges::any_of(recipe_.taps, [](const Extent& tap) { return tap[2] > 0; });
  shader.set("lag", lag_).set("plane_lag", looks_down ? 2 : 1).set("is_long", is_long());

  std::map<Extent, Span> spans;
  for (const Extent& tap : recipe_.taps) {
    Span& span = spans[row_of_tap(tap)];
    span = {std::max(span.lead, tap[last_axis]), std::min(span.tail, tap[last_axis])};
  }
  std::int64_t window_cells = near_taps;
  std::int64_t sources = 0;
  for (auto& [row, span] : spans) {
    if (row == Extent{}) {
      span.lead = -1;
      continue;
    }
    span.head = std::exchange(window_cells, window_cells + span.lead - span.tail + 1);
    shader.set(fmt::format("source{}", sources), wgsl_of(row))
        .set(fmt::format("lead{}", sources), span.lead)
        .set(fmt::format("head{}", sources), span.head);
    ++sources;
  }
  for (int tap = 0; tap < recipe_.tap_count(); ++tap) {
    const Span& span = spans[row_of_tap(recipe_.taps[tap])];
    shader.set(fmt::format("place{}", tap), span.head + span.lead - recipe_.taps[tap][last_axis]);
  }
  return shader.set("sources", sources).set("window_cells", window_cells);
}

std::vector<Wavefront::Dispatch> Wavefront::dispatches(int index, std::int64_t bricks) const {
  if (cells_of(extent_of(index)) == 0) return {};
  const auto links_here = [&](const Band& other) {
    return std::ranges::count(other.links, index) > 0;
  };
  Parameters common;
  add_struct(common, "band", "Band", GpuBand(recipe_, places_, index))
      .add("is_linked", std::ranges::any_of(recipe_.bands, links_here))
      .add("history_steps", history_of(extent_of(index)));

  // A few bricks take as long as a few hundred, and submissions are cut by this cost.
  const double idleness = std::max(256.0 / static_cast<double>(bricks), 1.0);
  const double step_cost = idleness * most_lanes * (recipe_.network ? 3000 : 500);
  const std::int64_t steps = steps_of(extent_of(index));
  const std::int64_t most_steps = dispatch_steps();
  std::vector<Dispatch> all;
  for (std::int64_t first = 0; first < steps; first += most_steps) {
    const std::int64_t count = std::min(most_steps, steps - first);
    all.push_back({Parameters(common).add("first_step", first).add("end_step", first + count),
                   step_cost * static_cast<double>(count)});
  }
  return all;
}

std::int64_t history_bytes(const Model& model, int role, const Extent& nominal) {
  const std::int64_t own = Wavefront(*model[role], nominal).history_bytes();
  if (!model[mask_role]) return own;
  return std::max(own, Wavefront(*model[mask_role], nominal).history_bytes());
}

}  // namespace shoal::codec
