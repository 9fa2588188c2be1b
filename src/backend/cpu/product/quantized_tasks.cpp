#include "backend/cpu/product/quantized_tasks.h"

#include <shoal/device.h>

#include "backend/cpu/strided.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

constexpr std::int64_t sum_bytes = 4;

struct Division {
  std::int64_t rows;
  std::int64_t columns;
};

Division divide(const QuantizedSizes& sizes) {
  constexpr std::int64_t cached_weight_bytes = 640 << 10;
  constexpr std::int64_t block_sums = 8192;
  constexpr std::int64_t least_products = 1 << 20;
  // A row or two take as long as several, since they wait for the weights.
  const std::int64_t weight_bytes = sizes.columns * sizes.column_bytes;
  // With 6 tasks for each thread, blocks were so narrow that ResNet's last layers lost a fifth.
  const std::int64_t wanted =
      std::min<std::int64_t>(thread_count() == 1 ? 1 : 2 * thread_count(),
                             ceil_div((sizes.rows + 16) * weight_bytes, least_products));
  const std::int64_t least_rows = 4 * sizes.tile_rows;

  // Whole rows are one run of the output, and are finished in place. But each block then reads all
  // the weights.
  if (weight_bytes <= cached_weight_bytes && sizes.rows >= least_rows * wanted) {
    const std::int64_t most = std::min(block_sums / sizes.columns, sizes.rows / wanted);
    return {even_step(sizes.rows, std::max(most, least_rows), sizes.tile_rows),
            round_up(sizes.columns, sizes.tile_columns)};
  }
  // Each panel reads the block's rows again, so they must stay in the second-level cache.
  const auto most_rows = std::clamp<std::int64_t>((320 << 10) / sizes.column_bytes, 64, 216);
  Division size{even_step(sizes.rows, most_rows, sizes.tile_rows),
                even_step(sizes.columns, sizes.rows <= 8 ? 1024 : 256, sizes.tile_columns)};
  const auto tasks = [&] {
    return ceil_div(sizes.rows, size.rows) * ceil_div(sizes.columns, size.columns);
  };
  while (tasks() < wanted && size.columns > sizes.tile_columns) {
    size.columns = round_up(size.columns / 2, sizes.tile_columns);
  }
  while (2 * tasks() <= wanted && size.rows >= 2 * least_rows) {
    size.rows = round_up(size.rows / 2, sizes.tile_rows);
  }
  return size;
}

}  // namespace

void run_quantized(const QuantizedSizes& sizes, const Program::Bound& expression,
                   const SumBlock& sum) {
  const Division size = divide(sizes);
  const std::int64_t row_blocks = ceil_div(sizes.rows, size.rows);
  const std::int64_t blocks = row_blocks * ceil_div(sizes.columns, size.columns);
  const std::int64_t together = ceil_div(blocks, 16 * thread_count());
  parallel_for(ceil_div(blocks, together), [&](std::int64_t task) {
    std::byte* const sums = scratch<Division>(size.rows * size.columns * sum_bytes);
    const Range range = nth_range(task, together, blocks);
    // Neighbouring blocks read the same weights.
    for (std::int64_t index = range.first; index < range.first + range.count; ++index) {
      const Range rows = nth_range(index % row_blocks, size.rows, sizes.rows);
      const Range columns = nth_range(index / row_blocks, size.columns, sizes.columns);
      const std::int64_t stride = round_up(columns.count, sizes.tile_columns);
      sum(rows, columns, sums, stride);
      if (stride != columns.count) {
        copy_rows(sums + columns.count * sum_bytes, columns.count, sums + stride * sum_bytes,
                  stride, 1, rows.count - 1, columns.count, sum_bytes);
      }
      expression.run(
          {rows.first * sizes.columns + columns.first, rows.count, columns.count, sizes.columns},
          sums);
    }
  });
}

}  // namespace shoal::cpu
