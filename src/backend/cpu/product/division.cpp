#include "backend/cpu/product/division.h"

#include <shoal/device.h>

#include "backend/cpu/product/panels.h"

namespace shoal::cpu {

BlockDivision::BlockDivision(const std::vector<Pass>& passes, const Sizes& sizes)
    : passes_(passes),
      sizes_(sizes),
      most_rows_(rows_of(passes.front())),
      // Each thread reads its own part of the larger operand, and all of the other.
      by_columns_(sizes.is_packed && sizes.columns * sizes.panel_depth > most_rows_ * sizes.depth),
      depth_(sizes.depth) {
  constexpr std::int64_t row_unit = Panels::row_unit;
  // Weights that stay in the second-level cache cost little to read again, for fewer rows.
  constexpr std::int64_t few_weights = 1 << 17;
  const bool is_short = sizes.columns * sizes.panel_depth <= few_weights && sizes.columns > 48;
  rows_ = even_step(most_rows_, by_columns_ ? 240 : is_short ? 48 : 96, row_unit);
  columns_ = even_step(sizes.columns,
                       sizes.adds_rows ? 2048
                       : by_columns_   ? 192
                                       : 384,
                       sizes.tile_columns);

  constexpr std::int64_t least_products = 1 << 18;
  const std::int64_t products = sizes.batches * most_rows_ * sizes.columns * sizes.panel_depth;
  const std::int64_t wanted = std::min<std::int64_t>(thread_count() == 1 ? 1 : 8 * thread_count(),
                                                     ceil_div(products, least_products));
  while (count() < wanted && (rows_ > row_unit || columns_ > sizes.tile_columns)) {
    // Rows go first where they can: a block of whole rows is one run of the output.
    if (columns_ > sizes.tile_columns && (by_columns_ || rows_ <= 2 * row_unit)) {
      columns_ = round_up(columns_ / 2, sizes.tile_columns);
    } else {
      rows_ = round_up(rows_ / 2, row_unit);
    }
  }
  // A small output with a long inner size leaves only the depth to share out.
  constexpr std::int64_t least_depth = 1024;
  if (2 * count() <= wanted) depth_ = round_up(ceil_div(depth_, wanted / count()), least_depth);
}

std::int64_t BlockDivision::rows_of(const Pass& pass) const {
  return sizes_.images * pass.y.count * pass.x.count;
}

std::int64_t BlockDivision::count() const {
  return sizes_.batches * std::ssize(passes_) * ceil_div(most_rows_, rows_) *
         ceil_div(sizes_.columns, columns_);
}

OutputBlock BlockDivision::block(std::int64_t index) const {
  const std::int64_t row_blocks = ceil_div(most_rows_, rows_);
  const std::int64_t column_blocks = ceil_div(sizes_.columns, columns_);
  const Pass& pass = passes_[index % std::ssize(passes_)];
  index /= std::ssize(passes_);
  const std::int64_t place = index % (row_blocks * column_blocks);
  return {&pass, index / (row_blocks * column_blocks),
          nth_range(by_columns_ ? place % row_blocks : place / column_blocks, rows_, rows_of(pass)),
          nth_range(by_columns_ ? place / row_blocks : place % column_blocks, columns_,
                    sizes_.columns)};
}

}  // namespace shoal::cpu
