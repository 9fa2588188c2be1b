#pragma once

// Weights that are quantised in blocks. Such a matrix is a u8 array of [column, byte], in which a
// column is its blocks one after another, laid out as in a GGUF file.

#include <array>
#include <cstddef>
#include <cstdint>

#include "base/dtype.h"

namespace shoal {

/// A weight is `code * scale + offset`, with the scale and the offset of its block.
///
/// A plain block holds its scale, perhaps its offset, and its codes. Codes of 8 bits are i8. Others
/// are stored plus `code_bias`; the first half of them take the low bits of each byte, and a word
/// before them has any fifth bits. With f16 and 32 codes, these are GGUF's Q8_0 to Q5_1.
///
/// In GGUF's Q4_K, Q5_K and Q6_K, 256 codes form a super-block, which has the f16 scale and offset.
/// Each of its blocks multiplies them by small integers.
struct BlockFormat {
  static constexpr std::int64_t block_unit = 16;

  /// 4 or 8; 5 with blocks of 32; or 6 with blocks of 16.
  int bits = 4;
  /// Codes in a block, as a multiple of `block_unit`. The last of a column may have spare ones.
  std::int64_t block = 32;
  /// Of the scale and the offset: f16 or f32.
  DType scale_type = DType::f16;
  bool has_offset = false;
  /// A plain block is its own super-block.
  std::int64_t blocks_in_super = 1;

  [[nodiscard]] bool has_multipliers() const { return blocks_in_super > 1; }
  /// What makes a code unsigned.
  [[nodiscard]] int code_bias() const { return has_offset && bits < 8 ? 0 : 1 << (bits - 1); }
  [[nodiscard]] std::int64_t super_codes() const { return block * blocks_in_super; }
  /// Of a super-block's scale and offset.
  [[nodiscard]] std::int64_t header_bytes() const;
  [[nodiscard]] std::int64_t super_bytes() const;
  [[nodiscard]] std::int64_t column_bytes(std::int64_t depth) const;

  bool operator==(const BlockFormat&) const = default;
};

inline constexpr BlockFormat q4_0{};
inline constexpr BlockFormat q8_0{.bits = 8};

struct BlockHeader {
  float scale;
  float offset;
};

/// A super-block without its codes.
struct BlockScales {
  BlockHeader header;
  std::array<std::int8_t, 16> scale_multipliers = {1};
  std::array<std::int8_t, 16> offset_multipliers = {1};

  [[nodiscard]] BlockHeader of_block(std::int64_t block) const {
    return {header.scale * static_cast<float>(scale_multipliers.at(block)),
            header.offset * static_cast<float>(offset_multipliers.at(block))};
  }
};

BlockScales read_scales(const BlockFormat& format, const std::byte* super_block);
void read_codes(const BlockFormat& format, const std::byte* super_block, std::int8_t* codes);
/// For plain blocks of 4 or 8 bits.
void write_block(const BlockFormat& format, BlockHeader header, const std::int8_t* codes,
                 std::byte* block);

/// The first `depth` weights of a column.
void dequantize_column(const BlockFormat& format, const std::byte* column, std::int64_t depth,
                       float* weights);
/// To `q4_0` or `q8_0`. Throws for a weight that is not finite, or too large for an f16 scale.
void quantize_column(const BlockFormat& format, const float* weights, std::int64_t depth,
                     std::byte* column);

}  // namespace shoal
