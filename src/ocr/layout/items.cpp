#include "ocr/layout/items.h"

#include <algorithm>
#include <cmath>

#include "ocr/text/scripts.h"
#include "text/utf8.h"

namespace shoal::ocr {
namespace {

enum class Beyond : std::uint8_t { nothing, text, gap };

/// What the next row up or down has at the gap between two items.
Beyond beyond(std::span<const Item> sorted, const Item& left, const Item& right, float direction) {
  const float near = left.y + direction * 0.6F * left.height;
  const float far = left.y + direction * 1.7F * left.height;
  bool on_left = false;
  bool on_right = false;
  for (const Item& other : within(sorted, {std::min(near, far), std::max(near, far)})) {
    const float slack = left.height / 3;
    if (other.x.low < left.x.high - slack && other.x.high > right.x.low + slack)
      return Beyond::text;
    on_left |= overlap(other.x, left.x) > 0;
    on_right |= overlap(other.x, right.x) > 0;
  }
  return on_left && on_right ? Beyond::gap : Beyond::nothing;
}

bool are_one_line(std::span<const Item> sorted, const Item& left, const Item& right) {
  const float height = std::max(left.height, right.height);
  const float gap = right.x.low - left.x.high;
  if (gap > 2.5F * height) return false;
  if (right.wordy() && is_list_marker(to_utf8(left.text))) return true;
  const Beyond above = beyond(sorted, left, right, -1);
  const Beyond below = beyond(sorted, left, right, 1);
  if (above == Beyond::gap || below == Beyond::gap) return false;
  const int crossed = int(above == Beyond::text) + int(below == Beyond::text);
  return gap < (0.6F + float(crossed)) * height;
}

}  // namespace

bool Item::wordy() const {
  const auto digits = std::ranges::count_if(text, [](char32_t c) { return c >= '0' && c <= '9'; });
  return x.length() > 4.6F * height && 3 * digits <= std::ssize(text);
}

Item place(const Found& line, std::size_t index, Point along, bool mirrored) {
  const Box box = line.box.facing(along);
  const Point right = mirrored ? along * -1 : along;
  const Interval x = box.extent(right);
  const float margin = std::min(box.height, box.length) / 5;
  const bool is_long = box.length > 8 * box.height;
  Item item{.lines = {index},
            .x = {x.low + margin, x.high - margin},
            .y = dot(box.centre, turned(along)),
            .height = std::min(box.height, line.box.height),
            .slope = is_long ? dot(box.along, turned(along)) / dot(box.along, right) : 0,
            .text = to_utf32(line.text)};
  if (line.rule) {
    item.rule = line.rule->extent(right);
    item.rule_y = dot(line.rule->centre, turned(along));
  }
  const bool has_words = !line.words.empty() && !is_unspaced(item.text.front());
  item.first_word = has_words ? line.words.front().place.length() : item.height;
  return item;
}

bool side_by_side(const Item& a, const Item& b) {
  const float slope = a.x.length() > b.x.length() ? a.slope : b.slope;
  const float drift = b.y - a.y - slope * (b.x.middle() - a.x.middle());
  return std::abs(drift) < 0.55F * std::min(a.height, b.height) &&
         overlap(a.x, b.x) < 0.5F * std::min(a.x.length(), b.x.length());
}

std::vector<Items> rows_of(Items items) {
  std::ranges::stable_sort(items, {}, [](const Item* item) { return item->x.low; });
  std::vector<Items> rows;
  for (const Item* item : items) {
    Items* nearest = nullptr;
    for (Items& row : rows) {
      if (!side_by_side(*row.back(), *item)) continue;
      if (nearest == nullptr ||
          std::abs(row.back()->y - item->y) < std::abs(nearest->back()->y - item->y)) {
        nearest = &row;
      }
    }
    (nearest != nullptr ? *nearest : rows.emplace_back()).push_back(item);
  }
  std::ranges::stable_sort(rows, {}, [](auto& row) { return row.front()->y + row.back()->y; });
  return rows;
}

std::vector<Item> join_pieces(std::vector<Item> items) {
  std::ranges::stable_sort(items, {}, &Item::y);
  Items all;
  for (const Item& item : items) all.push_back(&item);
  std::vector<Item> whole;
  for (const Items& row : rows_of(all)) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      const Item& piece = *row[i];
      if (i == 0 || !are_one_line(items, whole.back(), piece)) {
        whole.push_back(piece);
        continue;
      }
      Item& line = whole.back();
      if (piece.x.length() > line.x.length()) {
        std::tie(line.y, line.height, line.slope) = std::tie(piece.y, piece.height, piece.slope);
      }
      line.x = united(line.x, piece.x);
      line.lines.push_back(piece.lines.front());
      if (!piece.text.empty()) line.text += U' ' + piece.text;
    }
  }
  std::ranges::stable_sort(whole, {}, &Item::y);
  return whole;
}

std::span<const Item> within(std::span<const Item> sorted, Interval range) {
  return {std::ranges::lower_bound(sorted, range.low, {}, &Item::y),
          std::ranges::upper_bound(sorted, range.high, {}, &Item::y)};
}

}  // namespace shoal::ocr
