#include "ocr/layout/reading_order.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace shoal::ocr {
namespace {

/// A line as it lies once the page is upright.
struct Item {
  std::size_t index = 0;
  Interval x;  ///< without the box's margins
  float y = 0;
  float height = 0;
  float slope = 0;  ///< zero unless the line is long enough to tell
  bool wordy = false;

  /// The middle half of the height, which the rows above and below do not reach.
  [[nodiscard]] Interval core() const { return {y - height / 4, y + height / 4}; }
};

using Items = std::vector<Item>;
using Rows = std::vector<std::vector<std::size_t>>;

Item place(const Found& line, std::size_t index, Point along) {
  const Box box = line.box.facing(along);
  const Interval x = box.extent(along);
  const float margin = std::min(box.height, box.length) / 5;
  const bool is_long = box.length > 8 * box.height;
  const auto digits = std::ranges::count_if(line.text, [](char c) { return c >= '0' && c <= '9'; });
  return {index,
          {x.low + margin, x.high - margin},
          dot(box.centre, turned(along)),
          box.height,
          is_long ? dot(box.along, turned(along)) / dot(box.along, along) : 0,
          box.length > 5 * box.height && 3 * digits <= std::ssize(line.text)};
}

/// Adds an interval to sorted, disjoint ones.
void cover(std::vector<Interval>& covered, Interval added) {
  std::erase_if(covered, [&](Interval other) {
    if (overlap(other, added) < 0) return false;
    added = {std::min(added.low, other.low), std::max(added.high, other.high)};
    return true;
  });
  covered.insert(std::ranges::upper_bound(covered, added.low, {}, &Interval::low), added);
}

/// Cuts wherever white space runs across the whole width. `items` are sorted by `y`.
std::vector<Items> slabs_of(const Items& items) {
  std::vector<Items> slabs;
  float bottom = 0;
  for (const Item& item : items) {
    if (slabs.empty() || item.core().low > bottom) {
      slabs.emplace_back();
      bottom = item.core().high;
    }
    slabs.back().push_back(item);
    bottom = std::max(bottom, item.core().high);
  }
  return slabs;
}

/// Cuts wherever white space runs down the whole height.
std::vector<Items> strips_of(std::span<const Items> slabs) {
  std::vector<Interval> covered;
  for (const Items& slab : slabs) {
    for (const Item& item : slab) cover(covered, item.x);
  }
  std::vector<Items> strips(covered.size());
  for (const Items& slab : slabs) {
    for (const Item& item : slab) {
      const auto after = std::ranges::upper_bound(covered, item.x.low, {}, &Interval::low);
      strips[after - covered.begin() - 1].push_back(item);
    }
  }
  return strips;
}

/// Whether most lines are long and of words, and fill the strip as wrapped text does.
bool is_prose(const Items& strip) {
  std::vector<float> lengths;
  for (const Item& item : strip) {
    if (item.wordy) lengths.push_back(item.x.length());
  }
  return lengths.size() >= 2 && 2 * lengths.size() > strip.size() &&
         median(lengths) > 0.5F * std::ranges::max(lengths);
}

/// The columns of prose that the slabs form, or none if they are something else. A strip with few
/// lines, such as bullets or a margin's notes, decides nothing and joins the column on its right.
std::vector<Items> columns_of(std::span<const Items> slabs) {
  const std::vector<Items> strips = strips_of(slabs);
  std::size_t fullest = 0;
  for (const Items& strip : strips) fullest = std::max(fullest, strip.size());
  std::vector<Items> columns;
  Items waiting;
  for (const Items& strip : strips) {
    const bool prose = is_prose(strip);
    if (!prose && 3 * strip.size() > fullest) return {};
    waiting.insert(waiting.end(), strip.begin(), strip.end());
    if (prose) columns.push_back(std::exchange(waiting, {}));
  }
  if (columns.size() < 2) return {};
  columns.back().insert(columns.back().end(), waiting.begin(), waiting.end());
  return columns;
}

/// The first slabs, for as long as white space divides them. A header or footer that stands well
/// apart is no part of the columns, even if it leaves their gutter free.
std::span<const Items> divided_run(std::span<const Items> slabs) {
  std::vector<Interval> covered;
  std::size_t count = 0;
  for (std::size_t i = 0; i < slabs.size(); ++i) {
    for (const Item& item : slabs[i]) cover(covered, item.x);
    if (covered.size() > 1) {
      count = i + 1;
    } else if (count > 0) {
      break;
    }
  }
  slabs = slabs.first(count);
  if (count < 3) return slabs;

  std::vector<float> gaps;
  for (std::size_t i = 1; i < count; ++i)
    gaps.push_back(slabs[i].front().y - slabs[i - 1].back().y);
  const float usual = median(gaps);
  const auto apart = [&](std::size_t gap) {
    return gaps[gap] > 2.2F * std::max(usual, slabs[gap].back().height);
  };
  if (apart(0)) return {};
  while (count > 2 && apart(count - 2)) --count;
  return slabs.first(count);
}

/// Whether the first few lines stand alone and bridge some of the columns below, though not all.
bool starts_with_heading(std::span<const Items> slabs, std::size_t columns) {
  for (std::size_t i = 0; i < 3 && i < slabs.size() && slabs[i].size() == 1; ++i) {
    if (columns_of(slabs.subspan(i + 1)).size() > columns) return true;
  }
  return false;
}

bool side_by_side(const Item& a, const Item& b) {
  const float slope = a.x.length() > b.x.length() ? a.slope : b.slope;
  const float drift = b.y - a.y - slope * (b.x.middle() - a.x.middle());
  return std::abs(drift) < 0.55F * std::min(a.height, b.height) &&
         overlap(a.x, b.x) < 0.5F * std::min(a.x.length(), b.x.length());
}

/// Follows each row from left to right, so that it may bend or tilt as it does in a photo.
void add_rows(Items items, Rows& result) {
  std::ranges::stable_sort(items, {}, [](const Item& item) { return item.x.low; });
  std::vector<Items> rows;
  for (const Item& item : items) {
    Items* nearest = nullptr;
    for (Items& row : rows) {
      if (!side_by_side(row.back(), item)) continue;
      if (nearest == nullptr ||
          std::abs(row.back().y - item.y) < std::abs(nearest->back().y - item.y)) {
        nearest = &row;
      }
    }
    (nearest != nullptr ? *nearest : rows.emplace_back()).push_back(item);
  }
  std::ranges::stable_sort(rows, {}, [](const Items& row) { return row.front().y + row.back().y; });
  for (const Items& row : rows) {
    result.emplace_back();
    for (const Item& item : row) result.back().push_back(item.index);
  }
}

void add_block(Items items, Rows& result) {
  std::ranges::stable_sort(items, {}, &Item::y);
  const std::vector<Items> slabs = slabs_of(items);
  Items plain;
  for (std::span<const Items> rest = slabs; !rest.empty();) {
    const std::span<const Items> run = divided_run(rest);
    std::vector<Items> columns = columns_of(run);
    if (columns.empty() || starts_with_heading(run, columns.size())) {
      plain.insert(plain.end(), rest.front().begin(), rest.front().end());
      rest = rest.subspan(1);
      continue;
    }
    add_rows(std::exchange(plain, {}), result);
    for (Items& column : columns) add_block(std::move(column), result);
    rest = rest.subspan(run.size());
  }
  add_rows(std::move(plain), result);
}

}  // namespace

Rows reading_order(std::span<const Found> lines, Point along) {
  Items items;
  for (const Found& line : lines) items.push_back(place(line, items.size(), along));
  Rows rows;
  add_block(std::move(items), rows);
  return rows;
}

}  // namespace shoal::ocr
