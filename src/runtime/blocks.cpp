#include "runtime/blocks.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/shape.h"
#include "runtime/parallel.h"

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

/// The offset lies `apart` bytes after the scale.
void write_header(const BlockFormat& format, BlockHeader header, std::byte* place,
                  std::size_t apart) {
  write_figure(format.scale_type, header.scale, place);
  if (format.has_offset) write_figure(format.scale_type, header.offset, place + apart);
}

// Codes are moved eight at a time, as the bytes of a word.

constexpr std::uint64_t each_byte = 0x0101010101010101;

std::uint64_t load_eight(const void* place) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, place, sizeof bytes);
  return bytes;
}

void store_eight(std::uint64_t bytes, void* place) { std::memcpy(place, &bytes, sizeof bytes); }

/// Flipping the top bits adds 128 to each code, and no byte then borrows from the next.
std::uint64_t plus_bias(std::uint64_t codes, int bias) {
  return (codes ^ 128 * each_byte) - (128 - bias) * each_byte;
}

std::uint64_t less_bias(std::uint64_t stored, int bias) {
  return (stored + (128 - bias) * each_byte) ^ 128 * each_byte;
}

}  // namespace

std::int64_t BlockFormat::header_bytes() const {
  return static_cast<std::int64_t>(size_of(scale_type)) * (has_offset ? 2 : 1);
}

std::int64_t BlockFormat::column_bytes(std::int64_t depth) const {
  return ceil_div(depth, block) * block_bytes();
}

BlockHeader read_header(const BlockFormat& format, const std::byte* block) {
  const DType type = format.scale_type;
  return {read_figure(type, block),
          format.has_offset ? read_figure(type, block + size_of(type)) : 0};
}

BlockHeader read_block(const BlockFormat& format, const std::byte* block, std::int8_t* codes) {
  const std::byte* const stored = block + format.header_bytes();
  if (format.bits == 8) {
    std::memcpy(codes, stored, format.block);
  } else {
    const int bias = format.code_bias();
    for (std::int64_t at = 0, half = format.block / 2; at < half; at += 8) {
      const std::uint64_t pairs = load_eight(stored + at);
      store_eight(less_bias(pairs & 15 * each_byte, bias), codes + at);
      store_eight(less_bias(pairs >> 4U & 15 * each_byte, bias), codes + half + at);
    }
  }
  return read_header(format, block);
}

void write_block(const BlockFormat& format, BlockHeader header, const std::int8_t* codes,
                 std::byte* block) {
  write_header(format, header, block, size_of(format.scale_type));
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
  std::vector<std::int8_t> codes(format.block);
  for (std::int64_t first = 0; first < depth; first += format.block) {
    const auto [scale, offset] = read_block(format, column, codes.data());
    for (std::int64_t at = 0; at < std::min(format.block, depth - first); ++at) {
      weights[first + at] = static_cast<float>(codes[at]) * scale + offset;
    }
    column += format.block_bytes();
  }
}

std::int64_t BlockPanels::bytes() const { return ceil_div(columns, width) * panel_bytes(); }

void BlockPanels::pack(const std::byte* matrix, std::byte* panels) const {
  const std::int64_t blocks = ceil_div(depth, format.block);
  const std::size_t scale_bytes = size_of(format.scale_type);
  const int bias = format.code_bias();
  parallel_ranges(ceil_div(columns, width), 1, [&](std::int64_t from, std::int64_t to) {
    std::vector<std::int8_t> codes(format.block);
    std::fill(panels + from * panel_bytes(), panels + to * panel_bytes(), std::byte{});
    for (std::int64_t column = from * width; column < std::min(to * width, columns); ++column) {
      const std::int64_t lane = column % width;
      const std::byte* source = matrix + column * stored.column_bytes(depth);
      std::byte* target = panels + column / width * panel_bytes();
      const auto write_word = [&, step = width * 4](std::uint32_t word) {
        std::memcpy(target + lane * 4, &word, sizeof word);
        target += step;
      };
      for (std::int64_t block = 0; block < blocks; ++block, source += stored.block_bytes()) {
        write_header(format, read_block(stored, source, codes.data()), target + lane * scale_bytes,
                     width * scale_bytes);
        target += width * format.header_bytes();
        for (std::int64_t at = 0; at < format.block; at += 8) {
          const std::uint64_t eight = plus_bias(load_eight(&codes[at]), bias);
          const auto first = static_cast<std::uint32_t>(eight);
          const auto second = static_cast<std::uint32_t>(eight >> 32U);
          write_word(format.bits == 4 ? first | second << 4U : first);
          if (format.bits == 8) write_word(second);
        }
      }
    }
  });
}

}  // namespace shoal
