// A task packs one head's keys and values, and takes a few queries at a time through both products.
// Their scores never leave the cache.

#include <shoal/device.h>

#include <algorithm>
#include <array>

#include "backend/cpu/kernels.h"
#include "backend/cpu/panels.h"
#include "core/parallel.h"

namespace shoal::cpu {
namespace {

using Axis = work::Attention::Axis;

constexpr std::int64_t block_rows = Panels::row_unit;

struct Head {
  Matrix query;
  Matrix key;
  Matrix value;
  Matrix mask;  ///< with no data if there is none
  float scale;
  float* output;
  std::int64_t output_stride;

  void attend(std::int64_t first, std::int64_t end) const {
    const Panels keys(key.columns, key.rows);
    const Panels values(value.rows, value.columns);
    float* const packed_keys = scratch<Matrix, float>(keys.size());
    float* const packed_values = scratch<Panels, float>(values.size());
    keys.pack(key.transposed(), packed_keys);
    values.pack(value, packed_values);
    float* const scores =
        scratch<Head, float>(block_rows * (keys.width() + values.width()) + key.rows);
    float* const sums = scores + block_rows * keys.width();
    float* const mask_row = sums + block_rows * values.width();
    const RowKernels kernels = row_kernels();
    if (mask.data == nullptr) std::fill_n(mask_row, key.rows, 0.0F);

    for (std::int64_t row = first; row < end; row += block_rows) {
      const std::int64_t rows = std::min(block_rows, end - row);
      keys.multiply({query.data + row * query.row_stride, rows, query.columns, query.row_stride},
                    packed_keys, scores);
      for (std::int64_t at = 0; at < rows; ++at) {
        if (mask.data != nullptr && (mask.row_stride != 0 || row + at == first)) {
          Matrix{mask.data + (row + at) * mask.row_stride, 1, key.rows, 0, mask.column_stride}
              .copy_to(mask_row, 0);
        }
        kernels.masked_softmax(scores + at * keys.width(), scale, mask_row, key.rows);
      }
      values.multiply({scores, rows, key.rows, keys.width()}, packed_values, sums);
      Matrix{sums, rows, value.columns, values.width()}.copy_to(output + row * output_stride,
                                                                output_stride);
    }
  }
};

}  // namespace

Routine prepare(const work::Attention& work, const Launch& launch) {
  return [work, operands = launch.inputs](Inputs inputs, std::byte* output) {
    std::array<const float*, 4> firsts{};
    for (std::size_t at = 0; at < operands.size(); ++at) {
      firsts.at(at) = first_element<float>(inputs[at], operands[at].layout);
    }
    const Shape& shape = operands[0].layout.shape;
    const std::int64_t heads = shape[Axis::head];
    const std::int64_t queries = shape[Axis::position];
    const std::int64_t features = operands[2].layout.shape[Axis::feature];
    const std::int64_t all_heads = shape[Axis::batch] * heads;
    // Each part packs the keys again, so a head is cut only to keep the threads busy.
    const std::int64_t wanted = thread_count() == 1 ? 1 : ceil_div(2 * thread_count(), all_heads);
    const std::int64_t step = round_up(ceil_div(queries, wanted), block_rows);
    const std::int64_t parts = ceil_div(queries, step);

    parallel_for(all_heads * parts, [&](std::int64_t task) {
      const std::int64_t batch = task / parts / heads;
      const std::int64_t head = task / parts % heads;
      const auto matrix = [&](std::size_t at) -> Matrix {
        if (at == operands.size()) return {};
        const Layout& view = operands[at].layout;
        return {firsts.at(at) + batch * view.strides[Axis::batch] + head * view.strides[Axis::head],
                view.shape[Axis::position], view.shape[Axis::feature], view.strides[Axis::position],
                view.strides[Axis::feature]};
      };
      float* const results =
          reinterpret_cast<float*>(output) + (batch * queries * heads + head) * features;
      const std::int64_t first = task % parts * step;
      Head{matrix(0), matrix(1),       matrix(2), matrix(3), static_cast<float>(work.scale),
           results,   heads * features}
          .attend(first, std::min(first + step, queries));
    });
  };
}

}  // namespace shoal::cpu
