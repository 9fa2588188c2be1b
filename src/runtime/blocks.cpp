#include "runtime/blocks.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "base/error.h"
#include "base/shape.h"

namespace shoal {
namespace {

float read_figure(DType dtype, const std::byte* place) {
  Half half;
  float value = 0;
  std::memcpy(dtype == DType::f16 ? static_cast<void*>(&half) : &value, place, size_of(dtype));
  return dtype == DType::f16 ? static_cast<float>(half) : value;
}

void write_figure(DType dtype, float value, std::byte* place) {
  const Half half(value);
  std::memcpy(place, dtype == DType::f16 ? static_cast<const void*>(&half) : &value,
              size_of(dtype));
}

// Codes are moved eight at a time, as the bytes of a word.

constexpr std::uint64_t each_byte = 0x0101010101010101;

std::uint64_t load_eight(const void* place) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, place, sizeof bytes);
  return bytes;
}

void store_eight(std::uint64_t bytes, void* place) { std::memcpy(place, &bytes, sizeof bytes); }

/// `count` bits of each byte, from bit `first`.
std::uint64_t bits_of(const std::byte* place, std::uint64_t first, unsigned count) {
  return load_eight(place) >> first & ((1U << count) - 1) * each_byte;
}

/// Flipping the top bits adds 128 to each code, and no byte then borrows from the next.
std::uint64_t plus_bias(std::uint64_t codes, int bias) {
  return (codes ^ 128 * each_byte) - (128 - bias) * each_byte;
}

std::uint64_t less_bias(std::uint64_t stored, int bias) {
  return (stored + (128 - bias) * each_byte) ^ 128 * each_byte;
}

/// Each bit of `byte` as a byte of 0 or 1.
std::uint64_t spread(std::byte byte) {
  const std::uint64_t picked = static_cast<std::uint64_t>(byte) * each_byte & 0x8040201008040201;
  return (picked + 127 * each_byte) >> 7U & each_byte;
}

// Q4_K and Q5_K have the scale, the offset's negative, 12 bytes of multipliers and the codes. Q6_K
// has the codes' low bits, their high bits, the multipliers and the scale.

constexpr std::int64_t packed_multiplier_bytes = 12;
constexpr std::int64_t q6_high_bits = 128;
constexpr std::int64_t q6_multipliers = 192;
constexpr std::int64_t q6_scale = 208;

/// Eight multipliers of 6 bits. The first four take a byte each, whose top bits serve the others.
void unpack_multipliers(const std::byte* first, const std::byte* nibbles, unsigned shift,
                        std::array<std::int8_t, 16>& multipliers) {
  for (std::size_t at = 0; at < 4; ++at) {
    const std::byte low = nibbles[at] >> shift & std::byte{15};
    multipliers.at(at) = static_cast<std::int8_t>(first[at] & std::byte{63});
    multipliers.at(at + 4) = static_cast<std::int8_t>(low | first[at] >> 6U << 4U);
  }
}

/// Stored codes `at` to `at + 7` of a super-block with multipliers.
std::uint64_t eight_of_super_block(int bits, const std::byte* block, std::uint64_t at) {
  if (bits == 6) {
    const std::uint64_t half = at / 128;
    return bits_of(block + half * 64 + at % 64, at % 128 / 64 * 4, 4) |
           bits_of(block + q6_high_bits + half * 32 + at % 32, at % 128 / 32 * 2, 2) << 4U;
  }
  const std::byte* const codes = block + 4 + packed_multiplier_bytes;
  const std::uint64_t fifths = bits == 5 ? bits_of(codes + at % 32, at / 32, 1) << 4U : 0;
  return bits_of(codes + (bits == 5 ? 32 : 0) + at / 64 * 32 + at % 32, at / 32 % 2 * 4, 4) |
         fifths;
}

}  // namespace

std::int64_t BlockFormat::header_bytes() const {
  return (scale_type == DType::f16 ? 2L : 4L) * (has_offset ? 2 : 1);
}

std::int64_t BlockFormat::super_bytes() const {
  const std::int64_t multipliers = !has_multipliers() ? 0
                                   : has_offset       ? packed_multiplier_bytes
                                                      : blocks_in_super;
  return header_bytes() + multipliers + super_codes() * bits / 8;
}

std::int64_t BlockFormat::column_bytes(std::int64_t depth) const {
  return ceil_div(depth, super_codes()) * super_bytes();
}

BlockScales read_scales(const BlockFormat& format, const std::byte* super_block) {
  const DType type = format.scale_type;
  if (format.bits == 6) {
    BlockScales scales{{read_figure(type, super_block + q6_scale), 0}};
    std::memcpy(scales.scale_multipliers.data(), super_block + q6_multipliers, 16);
    return scales;
  }
  BlockScales scales{{read_figure(type, super_block),
                      format.has_offset ? read_figure(type, super_block + size_of(type)) : 0}};
  if (format.has_multipliers()) {
    const std::byte* const packed = super_block + format.header_bytes();
    scales.header.offset = -scales.header.offset;
    unpack_multipliers(packed, packed + 8, 0, scales.scale_multipliers);
    unpack_multipliers(packed + 4, packed + 8, 4, scales.offset_multipliers);
  }
  return scales;
}

void read_codes(const BlockFormat& format, const std::byte* super_block, std::int8_t* codes) {
  const std::byte* const stored = super_block + format.header_bytes();
  const int bias = format.code_bias();
  if (format.bits == 8) {
    std::memcpy(codes, stored, format.block);
  } else if (format.has_multipliers()) {
    for (std::int64_t at = 0; at < format.super_codes(); at += 8) {
      store_eight(less_bias(eight_of_super_block(format.bits, super_block, at), bias), codes + at);
    }
  } else {
    const bool has_fifths = format.bits == 5;
    for (std::int64_t at = 0, half = format.block / 2; at < format.block; at += 8) {
      const bool is_high = at >= half;
      std::uint64_t eight =
          bits_of(stored + (has_fifths ? 4 : 0) + at - (is_high ? half : 0), is_high ? 4 : 0, 4);
      if (has_fifths) eight |= spread(stored[at / 8]) << 4U;
      store_eight(less_bias(eight, bias), codes + at);
    }
  }
}

void write_block(const BlockFormat& format, BlockHeader header, const std::int8_t* codes,
                 std::byte* block) {
  const DType type = format.scale_type;
  write_figure(type, header.scale, block);
  if (format.has_offset) write_figure(type, header.offset, block + size_of(type));
  std::byte* const stored = block + format.header_bytes();
  if (format.bits == 8) {
    std::memcpy(stored, codes, format.block);
    return;
  }
  const int bias = format.code_bias();
  for (std::int64_t at = 0, half = format.block / 2; at < half; at += 8) {
    const std::uint64_t high = plus_bias(load_eight(codes + half + at), bias);
    store_eight(plus_bias(load_eight(codes + at), bias) | high << 4U, stored + at);
  }
}

void dequantize_column(const BlockFormat& format, const std::byte* column, std::int64_t depth,
                       float* weights) {
  std::vector<std::int8_t> codes(format.super_codes());
  for (; depth > 0; column += format.super_bytes()) {
    const BlockScales scales = read_scales(format, column);
    read_codes(format, column, codes.data());
    for (std::int64_t block = 0; block < format.blocks_in_super; ++block, depth -= format.block) {
      const auto [scale, offset] = scales.of_block(block);
      for (std::int64_t at = 0; at < std::min(format.block, depth); ++at) {
        *weights++ = static_cast<float>(codes[block * format.block + at]) * scale + offset;
      }
    }
  }
}

void quantize_column(const BlockFormat& format, const float* weights, std::int64_t depth,
                     std::byte* column) {
  constexpr std::int64_t size = q4_0.block;
  // The largest weight takes the code at the far end: with 4 bits that is -8, whatever its sign.
  const float reach = format.bits == 8 ? 127 : -8;
  const float highest = format.bits == 8 ? 127 : 7;
  for (std::int64_t first = 0; first < depth; first += size, column += format.super_bytes()) {
    std::array<float, size> block{};
    std::copy_n(weights + first, std::min(size, depth - first), block.begin());
    float peak = 0;
    bool fits = true;
    for (const float weight : block) {
      if (std::abs(weight) > std::abs(peak)) peak = weight;
      fits &= std::abs(weight) <= 65504 * std::abs(reach);
    }
    if (!fits) fail("a weight is too large to quantise, or is not a number");
    const float scale = (format.bits == 8 ? std::abs(peak) : peak) / reach;
    const float factor = std::isnormal(scale) ? 1 / scale : 0;
    std::array<std::int8_t, size> codes{};
    std::ranges::transform(block, codes.begin(), [=](float weight) {
      const float code = std::clamp(weight * factor, -std::abs(reach), highest);
      return static_cast<std::int8_t>(static_cast<int>(code + 128.5F) - 128);
    });
    write_block(format, {scale, 0}, codes.data(), column);
  }
}

}  // namespace shoal
