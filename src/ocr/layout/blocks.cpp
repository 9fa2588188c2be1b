#include "ocr/layout/blocks.h"

#include <algorithm>
#include <optional>
#include <ranges>

#include "ocr/text/scripts.h"

namespace shoal::ocr {
namespace {

Interval width_of(const Items& items) {
  Interval x = items.front()->x;
  for (const Item* item : items) x = united(x, item->x);
  return x;
}

/// Rows that belong together: a paragraph, or a row of a table whose cells have several lines.
struct Band {
  std::vector<Items> rows;
  std::vector<Items> cells;

  explicit Band(const Items& row) : rows{row} {
    for (const Item* item : row) cells.push_back({item});
  }

  [[nodiscard]] float top() const { return rows.front().front()->y; }
  [[nodiscard]] float bottom() const { return rows.back().front()->y; }
  [[nodiscard]] float line_height() const {
    return std::ranges::max(rows.front(), {}, &Item::height)->height;
  }

  /// Takes a row whose every item goes on with a cell, or is level with the middle of the others.
  /// `is_tight` says that rows of a table would be further apart.
  bool take(const Items& row, bool is_tight, float region_width) {
    std::vector<Items> grown = cells;
    bool goes_on = false;
    for (const Item* item : row) {
      const auto cell = std::ranges::find(grown, item->above, [](auto& c) { return c.back(); });
      // Receipts, which are in capitals, stay row by row.
      const bool is_text = !std::ranges::all_of(
          item->text, [](char32_t code) { return is_upper_case(code) || !is_letter(code); });
      const bool spills =
          item->fills_above && is_text &&
          (cells.size() == 1 ? row.size() == 1 && item->above->x.length() > 0.75F * region_width
                             : is_tight && cells.size() > row.size());
      if (cell != grown.end() && (item->wraps || spills)) {
        cell->push_back(item);
        goes_on = true;
      } else {
        grown.push_back({item});
      }
    }
    const bool interleaved = row.front()->y - bottom() < 0.75F * line_height() &&
                             std::ranges::any_of(cells, [](auto& c) { return c.back()->wordy(); });
    if (!goes_on && !interleaved) return false;
    std::ranges::stable_sort(grown, {}, [](const Items& cell) { return width_of(cell).low; });
    for (std::size_t i = 1; i < grown.size(); ++i) {
      if (overlap(width_of(grown[i - 1]), width_of(grown[i])) > 0) return false;
    }
    cells = std::move(grown);
    rows.push_back(row);
    return true;
  }
};

/// Whether a rule as wide as two rows runs between them.
bool ruled_between(const Items& upper, const Items& lower) {
  const Interval x = united(width_of(upper), width_of(lower));
  return std::ranges::any_of(upper, [&](const Item* item) {
    return item->ruled_off_from(*lower.front()) && overlap(item->rule, x) > 0.9F * x.length();
  });
}

/// The first rows, down to the next rule, if they are one row of a table: in all cells but one,
/// the lines run on.
std::optional<Band> ruled_band(std::span<const Items> rows) {
  constexpr std::size_t most_rows = 14;
  const auto is_last = [&](std::size_t i) {
    if (i + 1 < rows.size()) return ruled_between(rows[i], rows[i + 1]);
    return std::ranges::any_of(rows[i], [](const Item* item) { return item->rule.length() > 0; });
  };
  std::size_t count = 1;
  while (count <= std::min(rows.size(), most_rows) && !is_last(count - 1)) ++count;
  if (count == 1 || count > std::min(rows.size(), most_rows)) return std::nullopt;
  rows = rows.first(count);

  Items items;
  for (const Items& row : rows) items.insert(items.end(), row.begin(), row.end());
  std::ranges::stable_sort(items, {}, [](const Item* item) { return item->x.low; });
  Band band(rows.front());
  band.rows.assign(rows.begin(), rows.end());
  band.cells.clear();
  for (const Item* item : items) {
    if (band.cells.empty() || item->x.low > width_of(band.cells.back()).high)
      band.cells.emplace_back();
    band.cells.back().push_back(item);
  }
  for (Items& cell : band.cells) {
    Items in_order;
    for (const Items& row : rows_of(cell)) in_order.insert(in_order.end(), row.begin(), row.end());
    cell = std::move(in_order);
  }
  const bool has_key = std::ranges::any_of(band.cells, [](auto& cell) { return cell.size() == 1; });
  const auto listed = std::ranges::count_if(band.cells, [has_key](const Items& cell) {
    return !std::ranges::all_of(cell | std::views::drop(1),
                                has_key ? &Item::fills_above : &Item::wraps);
  });
  if (band.cells.size() < 2 || listed > 1) return std::nullopt;
  return band;
}

std::vector<Band> bands_of(const std::vector<Items>& rows, float region_width) {
  std::vector<Band> bands;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const bool under_rule = i > 0 && ruled_between(rows[i - 1], rows[i]);
    if (auto band = under_rule ? ruled_band(std::span(rows).subspan(i)) : std::nullopt) {
      i += band->rows.size() - 1;
      bands.push_back(std::move(*band));
      continue;
    }
    const auto pitch = [&](std::size_t at) {
      return rows[at].front()->y - rows[at - 1].front()->y;
    };
    float widest = 0;
    for (std::size_t k = std::max<std::size_t>(i, 4) - 3; k < std::min(i + 4, rows.size()); ++k) {
      widest = std::max(widest, pitch(k));
    }
    if (i == 0 || under_rule ||
        !bands.back().take(rows[i], 1.2F * pitch(i) < widest, region_width)) {
      bands.emplace_back(rows[i]);
    }
  }
  return bands;
}

/// The first bands, if they are a table. It may have a few rows of one cell, but not at its ends.
std::span<const Band> leading_table(std::span<const Band> bands) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < bands.size() && i <= count + 1; ++i) {
    if (i > 0 && bands[i].top() - bands[i - 1].bottom() > 4 * bands[i].line_height()) break;
    const float size = bands[i].line_height() / bands[0].line_height();
    if (size < 0.5F || size > 2) break;
    if (bands[i].cells.size() > 1) {
      count = i + 1;
    } else if (i == 0 || width_of(bands[i].cells[0]).length() >
                             0.7F * width_of(bands[i - 1].rows[0]).length()) {
      break;
    }
  }
  return bands.first(count >= 2 ? count : 0);
}

/// Narrow cells come first, so that a heading over several columns does not join them.
std::vector<Interval> table_columns(std::span<const Band> table) {
  std::vector<Interval> cells;
  for (const Band& band : table) {
    if (band.cells.size() > 1)
      std::ranges::transform(band.cells, std::back_inserter(cells), width_of);
  }
  std::ranges::sort(cells, {}, &Interval::length);
  std::vector<Interval> columns;
  for (const Interval cell : cells) {
    const auto meets = [cell](Interval column) { return overlap(column, cell) > 0; };
    const auto met = std::ranges::find_if(columns, meets);
    if (met == columns.end()) {
      columns.push_back(cell);
    } else if (std::ranges::count_if(columns, meets) == 1) {
      *met = united(*met, cell);
    }
  }
  std::ranges::sort(columns, {}, &Interval::low);
  // Neighbours that no row uses both of are one column, such as a centred title and its numbers.
  for (std::size_t i = columns.size(); i-- > 1;) {
    const auto uses_both = [&](const Band& band) {
      const auto first_in = [&](Interval column) {
        return std::ranges::find_if(
            band.cells, [&](const Items& cell) { return overlap(width_of(cell), column) > 0; });
      };
      const auto second = first_in(columns[i]);
      return second != band.cells.end() && first_in(columns[i - 1]) < second;
    };
    if (std::ranges::any_of(table, uses_both)) continue;
    columns[i - 1] = united(columns[i - 1], columns[i]);
    columns.erase(columns.begin() + std::ptrdiff_t(i));
  }
  return columns;
}

Block as_table(std::span<const Band> table) {
  const std::vector<Interval> columns = table_columns(table);
  Block block;
  for (const Band& band : table) {
    std::vector<Cell>& row = block.emplace_back();
    for (const Items& cell : band.cells) {
      const float start = width_of(cell).low;
      const auto column = std::ranges::upper_bound(columns, start, {}, &Interval::high);
      row.push_back(
          {cell, static_cast<int>(std::min(column, columns.end() - 1) - columns.begin())});
    }
  }
  return block;
}

}  // namespace

std::vector<Block> blocks_of(const Items& region) {
  const std::vector<Band> bands = bands_of(rows_of(region), width_of(region).length());
  std::vector<Block> blocks;
  for (std::span<const Band> rest = bands; !rest.empty();) {
    const std::span<const Band> table = leading_table(rest);
    const Band& band = rest.front();
    rest = rest.subspan(std::max<std::size_t>(table.size(), 1));
    if (!table.empty()) {
      blocks.push_back(as_table(table));
    } else if (band.rows.size() == 1) {
      blocks.push_back({{{band.rows[0]}}});
    } else {
      for (const Items& cell : band.cells) {
        Block& paragraph = blocks.emplace_back();
        for (const Item* item : cell) paragraph.push_back({{{item}}});
      }
    }
  }
  return blocks;
}

}  // namespace shoal::ocr
