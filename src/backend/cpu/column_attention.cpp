// Attention with both products transposed, so that each query is a column of a panel. The keys and
// values are then first operands, which need no packing, and the softmax never sums across a
// vector. It takes so few keys at a time that their scores stay in the first-level cache.

#include "backend/cpu/column_attention.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "backend/cpu/kernels.h"
#include "backend/cpu/product/range.h"
#include "backend/cpu/simd/running_softmax.h"

namespace shoal::cpu {
namespace {

const TileKernel<float>& narrowest_tile(std::int64_t columns) {
  return *std::ranges::min_element(product_kernels<float>().tiles, {},
                                   [&](const TileKernel<float>& tile) {
                                     return tile.columns < columns ? max_elements : tile.columns;
                                   });
}

void prefetch_rows(const Matrix& matrix, std::int64_t first, std::int64_t count) {
  for (std::int64_t row = first; row < std::min(first + count, matrix.rows); ++row) {
    prefetch(matrix.data + row * matrix.row_stride, matrix.columns * sizeof(float));
  }
}

/// `a` times one panel, into a panel.
template <class BeforeTile>
void multiply_panel(const TileKernel<float>& kernel, const Matrix& a, const float* panel,
                    float* sums, bool accumulate, BeforeTile before_tile) {
  const float** const rows = scratch<ColumnAttention, const float*>(a.rows);
  for (std::int64_t row = 0; row < a.rows; ++row) rows[row] = a.data + row * a.row_stride;
  TileArguments<float> given = one_tap(a.column_stride, kernel.columns);
  given.depth = a.columns;
  given.accumulate = accumulate;
  run_tiles(kernel, given, rows, a.rows, panel, sums, {}, before_tile);
}

/// For `keys` of a panel that is `width` wide.
ScoreMask mask_of(const Matrix& mask, Range keys, std::int64_t width) {
  static constexpr float unmasked = 0;
  if (mask.data == nullptr) return {&unmasked, 0, false};
  const Matrix part = mask.transposed().rows_from(keys.first, keys.count);
  if (mask.row_stride == 0) return {part.data, part.row_stride, false};
  float* const panel = scratch<ScoreMask, float>(keys.count * width);
  if (mask.rows < width) std::fill_n(panel, keys.count * width, 0.0F);
  part.copy_to(panel, width);
  return {panel, width, true};
}

/// `prefetches` is for keys and values that may not be in a cache yet.
void attend_panel(const ColumnAttention& head, const Matrix& queries, float* output,
                  std::int64_t row_stride, bool prefetches) {
  const TileKernel<float>& kernel = narrowest_tile(queries.rows);
  const std::int64_t width = kernel.columns;
  const std::int64_t features = head.values.columns;
  constexpr std::int64_t most_keys = 96;
  const std::int64_t step = even_step(head.keys.rows, most_keys, Panels::row_unit);
  const std::int64_t rows = queries.columns + features + 1;
  float* const panel = scratch<RunningSoftmax, float>((rows + 1 + step) * width);
  float* const sums = panel + queries.columns * width;
  float* const totals = sums + features * width;
  float* const peaks = totals + width;
  float* const scores = peaks + width;
  prefetch_rows(queries, 0, queries.rows);
  if (prefetches) prefetch_rows(head.keys, 0, step);
  prefetch_rows({output, queries.rows, features, row_stride}, 0, queries.rows);
  std::fill(panel, peaks, 0.0F);
  std::fill_n(peaks, width, std::numeric_limits<float>::lowest());
  queries.transposed().copy_to(panel, width);

  for (std::int64_t key = 0; key < head.keys.rows; key += step) {
    const std::int64_t count = std::min(step, head.keys.rows - key);
    multiply_panel(kernel, head.keys.rows_from(key, count), panel, scores, false,
                   [&](std::int64_t row) {
                     if (!prefetches) return;
                     prefetch_rows(head.values, key + row, kernel.rows);
                     prefetch_rows(head.keys, key + step + row, kernel.rows);
                   });
    weigh_keys({width, head.scale, peaks, totals, sums, key == 0 ? 0 : features}, scores, count,
               mask_of(head.mask, {key, count}, width));
    multiply_panel(kernel, head.values.rows_from(key, count).transposed(), scores, sums, key > 0,
                   [](std::int64_t /*row*/) {});
  }

  const Function divide = vector_function(Op::divide);
  for (float* row = sums; row != totals; row += width) {
    divide(row, std::array{Argument{row}, Argument{totals}}.data(), width);
  }
  Matrix{sums, queries.rows, features, 1, width}.copy_to(output, row_stride);
  for (std::int64_t query = 0; head.zero_if_undefined && query < queries.rows; ++query) {
    if (!(totals[query] > 0)) std::fill_n(output + query * row_stride, features, 0.0F);
  }
}

Matrix dense_copy(const Matrix& matrix, float* memory) {
  matrix.copy_to(memory, matrix.columns);
  return {memory, matrix.rows, matrix.columns, matrix.columns};
}

}  // namespace

std::int64_t ColumnAttention::query_unit() {
  return product_kernels<float>().tiles.front().columns;
}

void ColumnAttention::attend(const Matrix& queries, float* output, std::int64_t row_stride) const {
  // A head's rows lie far apart, and so crowd into a few of a cache's sets.
  const std::int64_t worth_a_copy = 4 * query_unit();
  ColumnAttention head = *this;
  if (queries.rows >= worth_a_copy) {
    float* const memory =
        scratch<ColumnAttention, float>(keys.rows * (keys.columns + values.columns));
    head.keys = dense_copy(keys, memory);
    head.values = dense_copy(values, memory + keys.rows * keys.columns);
  }
  for (std::int64_t row = 0; row < queries.rows; row += query_unit()) {
    const std::int64_t count = std::min(query_unit(), queries.rows - row);
    if (mask.data != nullptr) head.mask = mask.rows_from(row, count);
    attend_panel(head, queries.rows_from(row, count), output + row * row_stride, row_stride,
                 row == 0 && head.keys.data == keys.data);
  }
}

}  // namespace shoal::cpu
