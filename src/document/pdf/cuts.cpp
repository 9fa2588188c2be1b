#include "document/pdf/cuts.h"

#include <algorithm>
#include <limits>
#include <optional>

namespace shoal::document {
namespace {

using ocr::Box;
using ocr::Interval;
using ocr::Point;
using Group = std::span<const Run* const>;

/// Poppler reads across a gutter that is anywhere narrower than the type's size. Places are
/// rounded to pixels.
float half_gutter(float size) { return 0.52F * size + 1.5F; }

/// Type stays out of a block if one size is over 2.5 times the other.
constexpr float least_ratio = 2.6F;

/// The first place where all runs before lie wholly on one side of all runs after, by `extent`.
std::optional<std::size_t> find_cut(Group runs, const auto& extent) {
  std::vector<float> lowest(runs.size() + 1, std::numeric_limits<float>::infinity());
  for (std::size_t i = runs.size(); i-- > 0;)
    lowest[i] = std::min(lowest[i + 1], extent(*runs[i]).low);
  float highest = -lowest.back();
  for (std::size_t i = 1; i < runs.size(); ++i) {
    highest = std::max(highest, extent(*runs[i - 1]).high);
    if (highest < lowest[i]) return i;
  }
  return std::nullopt;
}

/// A cut down a gutter.
struct Fence {
  std::size_t line;
  float gutter;
  Interval levels;
  float type_size;  ///< of the text beside it
  float size = 0;   ///< of its blanks
};

/// The largest size at which a fence joins neither text nor an earlier fence, or else zero.
float fence_size(const Fence& fence, std::span<const Fence> earlier,
                 std::span<const LineSetting> settings, Point axis) {
  float size = fence.levels.length();
  const auto joins = [&](float other, Interval across, Interval levels) {
    const auto [least, most] = std::minmax(size, other);
    return least_ratio * least > most &&
           ocr::overlap(across, {fence.gutter, fence.gutter}) > -most &&
           ocr::overlap(levels, fence.levels) > -most / 2;
  };
  const auto joins_fence = [&](const Fence& other) {
    return joins(other.size, {other.gutter, other.gutter}, other.levels);
  };
  const auto joins_text = [&](const LineSetting& line) {
    return joins(line.place.height, line.place.extent(axis), line.place.extent(ocr::turned(axis)));
  };
  while (size > fence.type_size) {
    if (std::ranges::none_of(earlier, joins_fence) && std::ranges::none_of(settings, joins_text))
      return size;
    size *= 0.9F;
  }
  return 0;
}

/// Blanks that Poppler makes one tall, thin block of.
std::vector<Box> blanks_along(const Fence& fence, Point axis) {
  const Point down = ocr::turned(axis);
  const float size = fence.size;
  const float rest = fence.levels.length() - size;
  const int steps = int(std::ceil(rest / (linking_distance * size)));
  std::vector<Box> blanks;
  for (int step = 0; step <= steps; ++step) {
    const float level =
        fence.levels.low + size / 2 + rest * float(step) / float(std::max(steps, 1));
    blanks.push_back({axis * fence.gutter + down * level, axis, speck_size, size});
  }
  return blanks;
}

class Cutter {
 public:
  Cutter(std::span<LineSetting> settings, Point axis) : settings_(settings), axis_(axis) {}

  void cut(std::vector<const Run*> runs) {
    while (runs.size() > 1) {
      if (const std::optional<std::size_t> at = divide(runs)) {
        const auto rest = runs.begin() + std::ptrdiff_t(*at);
        cut({runs.begin(), rest});
        runs.erase(runs.begin(), rest);
      } else {  // the smallest is left to Poppler's guess
        runs.erase(std::ranges::min_element(runs, {}, [](const Run* run) {
          return run->across.length() * (run->levels.length() + run->size);
        }));
      }
    }
  }

  std::vector<std::pair<std::size_t, Box>> blanks;
  std::vector<Fence> fences;

 private:
  std::optional<std::size_t> divide(Group runs) {
    const auto between_rows = find_cut(runs, [](const Run& run) {
      return Interval{run.levels.low - run.size / 4, run.levels.high + run.size / 4};
    });
    if (between_rows) {
      add_bar(runs, *between_rows);
      return between_rows;
    }
    for (const float side : {1.0F, -1.0F}) {
      const auto at = find_cut(runs, [side](const Run& run) {
        const float reach = std::max(run.across.length() - run.size, 0.0F) / 2;  // less its margins
        return ocr::shifted({-reach, reach}, side * run.across.middle());
      });
      if (!at) continue;
      const float gutter = clear_gutter(runs.first(*at), runs.subspan(*at), axis_ * side);
      if (side > 0) {
        fences.push_back(
            {runs[*at]->first(), gutter, extent(runs, ocr::turned(axis_)), runs[*at]->size});
      } else {  // what lies to the left comes later only under a bar
        add_bar(runs, *at);
      }
      return at;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::vector<Box*> places(Group runs) const {
    std::vector<Box*> all;
    for (const Run* run : runs) {
      for (std::size_t i = run->first(); i < run->end(); ++i) all.push_back(&settings_[i].place);
    }
    return all;
  }

  [[nodiscard]] Interval extent(Group runs, Point axis) const {
    Interval all = settings_[runs.front()->first()].place.extent(axis);
    for (const Box* place : places(runs)) all = ocr::united(all, place->extent(axis));
    return all;
  }

  /// Makes an upright gutter, where lines have least far to draw back, and returns its middle.
  float clear_gutter(Group before, Group after, Point forward) {
    const std::array sides{std::pair(places(before), 1.0F), std::pair(places(after), -1.0F)};
    const auto excess = [&](const Box& place, float side, float gutter) {
      return std::max(place.extent(forward * side).high + half_gutter(place.height) - side * gutter,
                      0.0F);
    };
    const float end = extent(before, forward).high;
    const float start = extent(after, forward).low;
    Interval range{std::min(end, start), std::max(end, start)};
    for (int step = 0; step < 12; ++step) {
      float push = 0;
      for (const auto& [lines, side] : sides) {
        for (const Box* place : lines) push += side * excess(*place, side, range.middle());
      }
      if (push == 0) break;
      (push > 0 ? range.low : range.high) = range.middle();
    }
    for (const auto& [lines, side] : sides) {
      for (Box* place : lines) {
        const float move = excess(*place, side, range.middle());
        const float loss = std::min(move, place->length / 2);
        place->centre = place->centre - forward * (side * (move - loss / 2));
        place->length -= loss;
      }
    }
    return range.middle();
  }

  void add_bar(Group runs, std::size_t at) {
    const auto is_under_first = [&](const Run* run) {
      return ocr::overlap(run->across, runs.front()->across) > run->size;
    };
    if (at == 1 && std::ranges::all_of(runs, is_under_first)) return;  // it does a bar's work
    const Point down = ocr::turned(axis_);
    const Interval across = extent(runs, axis_);
    const float level = extent(runs.subspan(at), down).low - speck_size;
    blanks.emplace_back(runs[at]->first(), Box{axis_ * across.middle() + down * level, axis_,
                                               across.length(), speck_size});
  }

  std::span<LineSetting> settings_;
  Point axis_;
};

}  // namespace

std::vector<std::pair<std::size_t, Box>> cut_page(std::span<const Run> runs,
                                                  std::span<LineSetting> settings) {
  std::vector<const Run*> upright;
  for (const Run& run : runs) {
    if (run.follows_page && !run.is_enclosed) upright.push_back(&run);
  }
  if (upright.empty()) return {};
  const Point axis = settings[upright.front()->first()].place.along;
  Cutter cutter(settings, axis);
  cutter.cut(std::move(upright));
  std::vector<Fence> built;
  for (Fence fence : cutter.fences) {
    fence.size = fence_size(fence, built, settings, axis);
    if (fence.size == 0) continue;
    built.push_back(fence);
    for (const Box& blank : blanks_along(fence, axis))
      cutter.blanks.emplace_back(fence.line, blank);
  }
  return std::move(cutter.blanks);
}

}  // namespace shoal::document
