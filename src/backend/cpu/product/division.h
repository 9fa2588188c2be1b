#pragma once

// How a product's output is cut into blocks, for the caches and the threads.

#include "backend/cpu/product/range.h"
#include "runtime/launch.h"

namespace shoal::cpu {

struct OutputBlock {
  const Pass* pass;
  std::int64_t batch;
  Range rows;
  Range columns;

  /// Calls `visit(row in block, image, y, x, count)` for each run of the rows along x.
  template <class Visit>
  void for_lines(Visit visit) const {
    for (std::int64_t row = 0; row < rows.count;) {
      const std::int64_t line = (rows.first + row) / pass->x.count;
      const std::int64_t x = (rows.first + row) % pass->x.count;
      const std::int64_t count = std::min(rows.count - row, pass->x.count - x);
      visit(row, line / pass->y.count, line % pass->y.count, x, count);
      row += count;
    }
  }
};

class BlockDivision {
 public:
  struct Sizes {
    std::int64_t batches;
    std::int64_t images;
    std::int64_t columns;
    std::int64_t depth;
    /// The depth of all the taps together.
    std::int64_t panel_depth;
    std::int64_t tile_columns;
    /// Whether B is packed into panels, or else read in place.
    bool is_packed;
    /// Whether the sums are made a whole row of B at a time.
    bool adds_rows;
  };

  /// Blocks as large as the second-level cache likes, cut down until every thread has several.
  BlockDivision(const std::vector<Pass>& passes, const Sizes& sizes);

  [[nodiscard]] std::int64_t count() const;
  /// One of a later pass may have no rows.
  [[nodiscard]] OutputBlock block(std::int64_t index) const;
  /// The elements of a block, with room for whole tiles.
  [[nodiscard]] std::int64_t block_size() const { return rows_ * columns_; }
  /// If it is less than the whole depth, several tasks share each block.
  [[nodiscard]] std::int64_t depth_step() const { return depth_; }

 private:
  [[nodiscard]] std::int64_t rows_of(const Pass& pass) const;

  const std::vector<Pass>& passes_;
  Sizes sizes_;
  /// The first pass has the most rows.
  std::int64_t most_rows_;
  /// Whether neighbouring blocks read the same columns of B, rather than the same rows of A.
  bool by_columns_;
  std::int64_t rows_;
  std::int64_t columns_;
  std::int64_t depth_;
};

}  // namespace shoal::cpu
