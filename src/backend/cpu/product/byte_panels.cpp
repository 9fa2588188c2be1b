#include "backend/cpu/product/byte_panels.h"

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "runtime/parallel.h"

namespace shoal::cpu {

BytePanels::BytePanels(std::int64_t depth, std::int64_t columns, const ReadColumn& read)
    : depth_(depth),
      columns_(columns),
      sums_(round_up(columns, byte_kernels().columns)),
      codes_(allocate_exact(sums_.size() * depth)) {
  const std::int64_t width = byte_kernels().columns;
  std::atomic<bool> narrow = true;
  const auto pack = [&](std::int64_t from, std::int64_t to) {
    std::vector<std::int8_t> codes;
    int largest = 0;
    for (std::int64_t column = from; column < to; ++column) {
      codes.assign(depth, 0);
      if (column < columns) read(column, codes.data());
      std::int32_t sum = 0;
      for (const std::int8_t code : codes) {
        sum += code;
        largest = std::max(largest, std::abs(code));
      }
      sums_[column] = sum;
      const std::int64_t lane = column % width;
      auto* const target = static_cast<std::int8_t*>(codes_.get()) + (column - lane) * depth;
      for (std::int64_t k = 0; k < depth; k += 4) {
        std::memcpy(target + k * width + 4 * lane, &codes[k], 4);
      }
    }
    if (largest > ByteKernels::narrow_limit) narrow = false;
  };
  parallel_ranges(std::ssize(sums_), round_up(ceil_div(task_elements, depth), width), pack);
  narrow_ = narrow;
}

QuantizedSizes BytePanels::sizes(std::int64_t rows) const {
  return {rows, columns_, depth_, byte_kernels().rows, byte_kernels().columns};
}

void BytePanels::multiply(ByteTiles tiles, Range columns) const {
  const ByteKernels& kernels = byte_kernels();
  const auto* const codes = static_cast<const std::int8_t*>(codes_.get());
  const float* const bias = tiles.bias;
  const std::int32_t* const start = tiles.start;
  for (std::int64_t at = columns.first; at < columns.first + columns.count; at += kernels.columns) {
    tiles.start = start + at;
    tiles.bias = bias != nullptr ? bias + at : nullptr;
    tiles.panel = codes + at * depth_;
    tiles.next_panel =
        tiles.panel + (at + kernels.columns < columns_ ? kernels.columns * depth_ : 0);
    (narrow_ ? kernels.multiply_narrow : kernels.multiply)(tiles);
    tiles.sums = static_cast<std::int32_t*>(tiles.sums) + kernels.columns;
  }
}

}  // namespace shoal::cpu
