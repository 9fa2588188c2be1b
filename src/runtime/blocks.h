#pragma once

// Weights that are quantised in blocks. Such a matrix is a u8 array of [column, byte], in which a
// column is its blocks one after another.

#include <cstddef>
#include <cstdint>

#include "base/dtype.h"

namespace shoal {

/// A weight is `code * scale + offset`, with the scale and the offset of its block.
///
/// A block holds its scale, perhaps its offset, and its codes. Codes of 8 bits are i8. Those of 4
/// are stored plus 8, unless there is an offset; the first half of them take the low bits of each
/// byte. With f16 and 32 codes, these are GGUF's Q8_0, Q4_0 and Q4_1.
struct BlockFormat {
  static constexpr std::int64_t block_unit = 16;

  /// 4 or 8.
  int bits = 4;
  /// Codes in a block, as a multiple of `block_unit`. The last of a column may have spare ones.
  std::int64_t block = 32;
  /// Of the scale and the offset: f16 or f32.
  DType scale_type = DType::f16;
  bool has_offset = false;

  /// What makes a code unsigned.
  [[nodiscard]] int code_bias() const { return bits == 8 ? 128 : has_offset ? 0 : 8; }
  [[nodiscard]] std::int64_t header_bytes() const;
  [[nodiscard]] std::int64_t block_bytes() const { return header_bytes() + block * bits / 8; }
  [[nodiscard]] std::int64_t column_bytes(std::int64_t depth) const;

  bool operator==(const BlockFormat&) const = default;
};

struct BlockHeader {
  float scale;
  float offset;
};

BlockHeader read_header(const BlockFormat& format, const std::byte* block);
BlockHeader read_block(const BlockFormat& format, const std::byte* block, std::int8_t* codes);
void write_block(const BlockFormat& format, BlockHeader header, const std::int8_t* codes,
                 std::byte* block);

/// The first `depth` weights of a column.
void dequantize_column(const BlockFormat& format, const std::byte* column, std::int64_t depth,
                       float* weights);

/// How kernels want blocks: in panels of `width` columns, padded with zeros. For each block, a
/// panel has its columns' scales, then any offsets, then rows of a 32-bit word for each column. A
/// word has four unsigned codes of 8 bits, or eight of 4 with the first four in the low bits.
///
/// `format.scale_type` is that of the panels, and may be wider than that of `stored`.
struct BlockPanels {
  BlockFormat stored;
  BlockFormat format;
  std::int64_t depth;
  std::int64_t columns;
  std::int64_t width;

  [[nodiscard]] std::int64_t panel_bytes() const { return width * format.column_bytes(depth); }
  [[nodiscard]] std::int64_t bytes() const;
  void pack(const std::byte* matrix, std::byte* panels) const;
};

}  // namespace shoal
