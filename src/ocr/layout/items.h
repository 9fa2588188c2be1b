#pragma once

// Lines as they lie once the page is upright and runs from left to right.

#include "ocr/found.h"

namespace shoal::ocr {

/// A line, or several that are pieces of one.
struct Item {
  std::vector<std::size_t> lines;
  Interval x;  ///< without the box's margins
  float y = 0;
  float height = 0;
  float slope = 0;       ///< zero unless the line is long enough to tell
  float first_word = 0;  ///< its length
  std::u32string text = {};
  Interval rule = {};  ///< the ends of the next one below, or empty
  float rule_y = 0;

  const Item* above = nullptr;  ///< in its stack
  bool fills_above = false;     ///< `above` is close, and has no room for its first word
  bool wraps = false;           ///< it goes on with the paragraph or the cell of `above`

  /// The middle half of the height, which the rows above and below do not reach.
  [[nodiscard]] Interval core() const { return {y - height / 4, y + height / 4}; }
  [[nodiscard]] bool ruled_off_from(const Item& below) const {
    return rule.length() > 0 && rule_y < below.y;
  }
  /// Whether it is long, and not mostly numbers.
  [[nodiscard]] bool wordy() const;
};

using Items = std::vector<const Item*>;

/// `mirrored` is for a page that is read from right to left.
Item place(const Found& line, std::size_t index, Point along, bool mirrored);

bool side_by_side(const Item& a, const Item& b);

/// Follows each row from left to right, so that it may bend or tilt as it does in a photo.
std::vector<Items> rows_of(Items items);

/// Joins a list's markers to their lines, and the pieces of a line that has wide spaces. The result
/// is sorted by `y`.
std::vector<Item> join_pieces(std::vector<Item> items);

/// Those of `sorted` whose `y` is in `range`.
std::span<const Item> within(std::span<const Item> sorted, Interval range);

}  // namespace shoal::ocr
