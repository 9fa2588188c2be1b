// A gutter is white space that runs down beside a stack of text, until a line or a rule
// crosses it. The tallest divides its region in four: above, left, right and below. Stacks move
// whole, so a column that bends around a picture or a quotation stays in one piece.

#include "ocr/layout/columns.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

namespace shoal::ocr {
namespace {

using Stacks = std::vector<const Stack*>;

constexpr float endless = std::numeric_limits<float>::max();
constexpr float tallest_cell = 14;  // in lines

struct Gutter {
  float x = 0;
  Interval y;
  float line_height = 0;
  float merit = 0;
  bool in_ruled_row = false;  ///< rules close it off as they would a row of a table

  [[nodiscard]] bool is_crossed_by(Interval other) const {
    const float slack = 0.4F * line_height;  // boxes are not exact, and hyphens may hang
    return other.low < x - slack && other.high > x + slack;
  }
};

struct Division {
  Stacks above, left, right, below;
};

/// The gutter at `x` that passes the line `seed`.
Gutter gutter_at(const Stacks& stacks, float x, const Item& seed) {
  Gutter gutter{x, {-endless, endless}, seed.height};
  Interval rules = gutter.y;
  const auto stop_at = [&](Interval& range, Interval obstacle) {
    if (obstacle.middle() <= seed.y) range.low = std::max(range.low, obstacle.high);
    if (obstacle.middle() >= seed.y) range.high = std::min(range.high, obstacle.low);
  };
  for (const Stack* stack : stacks) {
    const Item& last = *stack->items.back();
    if (last.rule.low < x - 2 * seed.height && last.rule.high > x + 2 * seed.height) {
      stop_at(rules, {last.rule_y, last.rule_y});
    }
    if (!gutter.is_crossed_by(stack->x)) continue;
    for (const Item* item : stack->items) {
      if (gutter.is_crossed_by(item->x)) stop_at(gutter.y, item->core());
    }
  }
  gutter.in_ruled_row = rules.low >= gutter.y.low && rules.high <= gutter.y.high &&
                        rules.high < rules.low + tallest_cell * seed.height;
  gutter.y = {std::max(gutter.y.low, rules.low), std::min(gutter.y.high, rules.high)};
  Interval text{seed.y, seed.y};
  Interval clear{x - 2 * seed.height, x + 2 * seed.height};
  for (const Stack* stack : stacks) {
    if (overlap(stack->y, gutter.y) <= 0) continue;
    for (const Item* item : stack->items) {
      if (item->y < gutter.y.low || item->y > gutter.y.high) continue;
      text = united(text, item->core());
      if (item->x.middle() < x) clear.low = std::max(clear.low, item->x.high);
      if (item->x.middle() > x) clear.high = std::min(clear.high, item->x.low);
    }
  }
  gutter.y = text;
  gutter.merit = text.length() + clear.length();
  return gutter;
}

std::vector<Gutter> gutters_of(const Stacks& stacks) {
  std::vector<Gutter> gutters;
  const auto add = [&](float x, const Item& seed) {
    const bool known = std::ranges::any_of(gutters, [&](const Gutter& other) {
      return std::abs(other.x - x) < 0.1F * seed.height && overlap(other.y, seed.core()) > 0;
    });
    if (!known) gutters.push_back(gutter_at(stacks, x, seed));
  };
  for (const Stack* stack : stacks) {
    if (!stack->wordy) continue;
    const float margin = 0.2F * stack->height;
    const Item& middle = *stack->items[stack->items.size() / 2];
    add(stack->x.low - margin, middle);
    add(stack->x.high + margin, middle);
    // Beside an inset, some lines stop short of the stack's edge.
    for (std::size_t i = 1; i + 1 < stack->items.size(); i += 2) {
      const Item& item = *stack->items[i];
      const Interval x = united(item.x, united(stack->items[i - 1]->x, stack->items[i + 1]->x));
      if (x.low > stack->x.low + 3 * item.height) add(x.low - margin, item);
      if (x.high < stack->x.high - 3 * item.height) add(x.high + margin, item);
    }
  }
  std::ranges::stable_sort(gutters, std::greater(), &Gutter::merit);
  return gutters;
}

/// Leaves out a header and a footer: what stands apart, above and below all running text.
Interval body_of(const Stacks& stacks, const Gutter& gutter) {
  Interval body{endless, -endless};
  std::vector<Interval> others;
  for (const Stack* stack : stacks) {
    if (overlap(stack->y, gutter.y) <= 0) continue;
    if (stack->wordy) body = united(body, stack->y);
    others.push_back(stack->y);
  }
  const auto take_in = [&](Interval other) {
    if (overlap(other, body) > -1.2F * gutter.line_height) body = united(body, other);
  };
  std::ranges::sort(others, {}, &Interval::low);
  std::ranges::for_each(others, take_in);
  std::ranges::sort(others, std::greater(), &Interval::high);
  std::ranges::for_each(others, take_in);
  return {std::max(body.low, gutter.y.low), std::min(body.high, gutter.y.high)};
}

/// A heading may span only some columns. Those that go on past it keep their stacks.
void take_continuations(Stacks& side, Stacks& outside, const Gutter& gutter) {
  const auto continues_side = [&](const Stack* stack) {
    return stack->wordy && !gutter.is_crossed_by(stack->x) &&
           std::ranges::any_of(side,
                               [&](const Stack* other) {
                                 return overlap(stack->x, other->x) >
                                            0.7F * std::max(stack->x.length(), other->x.length()) &&
                                        overlap(stack->y, other->y) > -2.5F * stack->height;
                               }) &&
           std::ranges::none_of(outside, [&](const Stack* other) {
             const float middle = gutter.y.middle();
             return gutter.is_crossed_by(other->x) && overlap(stack->x, other->x) > 0 &&
                    std::abs(other->y.middle() - middle) < std::abs(stack->y.middle() - middle);
           });
  };
  for (auto next = outside.end();
       (next = std::ranges::find_if(outside, continues_side)) != outside.end();) {
    side.push_back(*next);
    outside.erase(next);
  }
}

Division divide(const Stacks& stacks, const Gutter& gutter) {
  const Interval body = body_of(stacks, gutter);
  Division parts;
  for (const Stack* stack : stacks) {
    int leftward = 0;
    int inside = 0;
    for (const Item* item : stack->items) {
      if (item->y < body.low || item->y > body.high) continue;
      leftward += item->x.middle() < gutter.x ? 1 : -1;
      ++inside;
    }
    // The short last line of a wide paragraph is no part of a column.
    const bool is_wide = gutter.is_crossed_by(stack->x) && inside <= 1;
    if (inside == 0 || is_wide) {
      (stack->y.middle() < body.middle() ? parts.above : parts.below).push_back(stack);
    } else {
      (leftward > 0 ? parts.left : parts.right).push_back(stack);
    }
  }
  return parts;
}

/// What lies on one side of a gutter.
struct Side {
  explicit Side(const Stacks& stacks) {
    for (const Stack* stack : stacks) {
      wordy += stack->wordy ? stack->items.size() : 0;
      flowing += stack->flowing ? stack->items.size() : 0;
      for (const Item* item : stack->items) {
        if (!item->wraps) cells.push_back({item->y, item->y});
        cells.back().high = item->y;
      }
    }
  }

  /// How many different heights the cells start at.
  [[nodiscard]] static std::size_t rows(std::vector<Interval> cells, float slack) {
    std::ranges::sort(cells, {}, &Interval::low);
    const auto repeats = std::ranges::unique(
        cells, [slack](Interval a, Interval b) { return std::abs(b.low - a.low) < slack; });
    return cells.size() - repeats.size();
  }

  std::size_t wordy = 0;
  std::size_t flowing = 0;
  std::vector<Interval> cells;  ///< each paragraph or lone line, from its first `y` to its last
};

/// In a table, cells start together on both sides, or have their middles level. In columns of text,
/// paragraphs do so only by chance, and most start in the midst of one on the other side.
bool is_table(const Side& left, const Side& right, float line_height) {
  const float slack = 0.35F * line_height;
  const std::size_t left_rows = Side::rows(left.cells, slack);
  const std::size_t right_rows = Side::rows(right.cells, slack);
  const Side& sparse = left_rows <= right_rows ? left : right;
  const Side& dense = left_rows <= right_rows ? right : left;
  std::vector<Interval> level;
  float level_height = 0;
  float total_height = 0;
  for (const Interval cell : sparse.cells) {
    const bool is_level = std::ranges::any_of(dense.cells, [&](Interval other) {
      const bool are_short = std::max(cell.length(), other.length()) < 6 * line_height;
      return std::abs(cell.low - other.low) < slack ||
             (are_short && std::abs(cell.middle() - other.middle()) < slack);
    });
    total_height += cell.length() + line_height;
    if (!is_level || cell.length() > tallest_cell * line_height) continue;
    level.push_back(cell);
    level_height += cell.length() + line_height;
  }
  const std::size_t shared = Side::rows(level, slack);
  const auto [fewest, most] = std::minmax(left_rows, right_rows);
  if (sparse.flowing == 0 && shared >= 2 && shared == fewest) return true;
  if (shared >= 6 && 3 * shared >= 2 * most) return true;
  return shared >= 3 && 2 * shared >= most && level_height > 0.75F * total_height;
}

bool are_columns(const Division& parts, float line_height) {
  if (parts.left.empty() || parts.right.empty()) return false;
  const Side left(parts.left);
  const Side right(parts.right);
  const std::size_t flowing = std::max(left.flowing, right.flowing);
  const std::size_t wordy = std::min(left.wordy, right.wordy);
  return (flowing >= 4 || (flowing >= 2 && wordy >= 2) || wordy >= 5) &&
         !is_table(left, right, line_height);
}

std::optional<Division> best_division(const Stacks& stacks) {
  for (const Gutter& gutter : gutters_of(stacks)) {
    if (gutter.in_ruled_row) continue;
    Division parts = divide(stacks, gutter);
    if (!are_columns(parts, gutter.line_height)) continue;
    for (Stacks* side : {&parts.left, &parts.right}) {
      take_continuations(*side, parts.above, gutter);
      take_continuations(*side, parts.below, gutter);
    }
    return parts;
  }
  return std::nullopt;
}

std::vector<Stacks> divide_fully(Stacks whole) {
  std::vector<Stacks> waiting{std::move(whole)};
  std::vector<Stacks> regions;
  while (!waiting.empty()) {
    Stacks region = std::move(waiting.back());
    waiting.pop_back();
    if (const std::optional<Division> parts = best_division(region)) {
      waiting.insert(waiting.end(), {parts->below, parts->right, parts->left, parts->above});
    } else if (!region.empty()) {
      regions.push_back(std::move(region));
    }
  }
  return regions;
}

/// Whether running text makes room for a caption or a quotation.
bool runs_around(const Stack& text, const Stack& inset) {
  if (!text.flowing || text.items.size() <= 2 * inset.items.size() || inset.y.low < text.y.low ||
      inset.y.high > text.y.high || overlap(text.x, inset.x) < 2 * text.height) {
    return false;
  }
  return std::ranges::count_if(text.items, [&](const Item* item) {
           return overlap(item->core(), inset.y) > -2 * text.height &&
                  overlap(item->x, inset.x) < 0;
         }) >= 3;
}

}  // namespace

std::vector<Items> regions_of(std::span<const Stack> stacks) {
  Stacks main;
  Stacks insets;
  for (const Stack& stack : stacks) {
    const auto holds_it = [&](const Stack& text) { return runs_around(text, stack); };
    (std::ranges::any_of(stacks, holds_it) ? insets : main).push_back(&stack);
  }
  // Insets follow the last of the text around them, so that they interrupt no sentence.
  std::vector<Stacks> ordered = divide_fully(std::move(main));
  for (std::size_t i = ordered.size(); i-- > 0 && !insets.empty();) {
    const auto held = std::ranges::stable_partition(insets, [&](const Stack* inset) {
      return i > 0 && std::ranges::none_of(ordered[i],
                                           [&](auto* text) { return runs_around(*text, *inset); });
    });
    const std::vector<Stacks> after = divide_fully({held.begin(), held.end()});
    ordered.insert(ordered.begin() + std::ptrdiff_t(i) + 1, after.begin(), after.end());
    insets.erase(held.begin(), held.end());
  }
  std::vector<Items> regions;
  for (const Stacks& region : ordered) {
    Items& items = regions.emplace_back();
    for (const Stack* stack : region) std::ranges::copy(stack->items, std::back_inserter(items));
  }
  return regions;
}

}  // namespace shoal::ocr
