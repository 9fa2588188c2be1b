#include "runtime/block_panels.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/shape.h"
#include "runtime/parallel.h"

namespace shoal {
namespace {

/// Writes one column's entries down the rows of a panel.
class ColumnWriter {
 public:
  ColumnWriter(std::byte* panel, std::int64_t lane, std::int64_t width)
      : row_(panel), lane_(lane), width_(width) {}

  /// For a header of f16 that stays so. Converting it, there and back, would take most of the time.
  void add_plain_block(const BlockFormat& format, const std::byte* header,
                       const std::int8_t* codes) {
    for (std::int64_t at = 0; at < format.header_bytes(); at += 2) {
      add(std::array{header[at], header[at + 1]});
    }
    add_codes(format, codes);
  }

  void add_super_block(const BlockFormat& format, const BlockScales& scales,
                       const std::int8_t* codes) {
    add_figure(format.scale_type, scales.header.scale);
    if (format.has_offset) add_figure(format.scale_type, scales.header.offset);
    for (std::int64_t block = 0; block < format.blocks_in_super; ++block) {
      if (format.has_multipliers()) {
        add(scales.scale_multipliers.at(block));
        if (format.has_offset) add(scales.offset_multipliers.at(block));
      }
      add_codes(format, codes + block * format.block);
    }
  }

 private:
  template <class T>
  void add(T entry) {
    std::memcpy(row_ + lane_ * sizeof entry, &entry, sizeof entry);
    row_ += width_ * sizeof entry;
  }

  void add_figure(DType dtype, float value) {
    if (dtype == DType::f16) return add(Half(value));
    add(value);
  }

  void add_codes(const BlockFormat& format, const std::int8_t* codes) {
    constexpr std::uint32_t each_byte = 0x01010101;
    // Flipping the top bits adds 128 to each code, and no byte then borrows from the next.
    const auto quad = [codes, excess = (128 - format.code_bias()) * each_byte](std::int64_t index) {
      std::uint32_t word = 0;
      std::memcpy(&word, codes + 4 * index, sizeof word);
      return (word ^ 128 * each_byte) - excess;
    };
    const std::int64_t quads = format.block / 4;
    if (format.bits == 8) {
      for (std::int64_t at = 0; at < quads; ++at) add(quad(at));
      return;
    }
    if (const int extra = format.bits - 4; extra > 0) {
      std::uint32_t high = 0;
      for (int at = 0; at < quads; ++at) high |= (quad(at) >> 4U & 3 * each_byte) << (extra * at);
      add(high);
    }
    for (std::int64_t at = 0; at < quads; at += 2) {
      add((quad(at) & 15 * each_byte) | (quad(at + 1) & 15 * each_byte) << 4U);
    }
  }

  std::byte* row_;
  std::int64_t lane_;
  std::int64_t width_;
};

}  // namespace

std::int64_t BlockPanels::super_bytes() const {
  const std::int64_t multipliers = !format.has_multipliers() ? 0 : format.has_offset ? 2 : 1;
  return width * (format.header_bytes() +
                  format.blocks_in_super * (multipliers + format.block * format.bits / 8));
}

std::int64_t BlockPanels::panel_bytes() const {
  return ceil_div(depth, format.super_codes()) * super_bytes();
}

std::int64_t BlockPanels::bytes() const { return ceil_div(columns, width) * panel_bytes(); }

void BlockPanels::pack(const std::byte* matrix, std::byte* panels) const {
  const std::int64_t step = stored.super_bytes();
  const std::int64_t column_bytes = stored.column_bytes(depth);
  parallel_ranges(ceil_div(columns, width), 1, [&](std::int64_t from, std::int64_t to) {
    std::vector<std::int8_t> codes(format.super_codes());
    std::fill(panels + from * panel_bytes(), panels + to * panel_bytes(), std::byte{});
    for (std::int64_t column = from * width; column < std::min(to * width, columns); ++column) {
      ColumnWriter writer(panels + column / width * panel_bytes(), column % width, width);
      for (std::int64_t at = 0; at < column_bytes; at += step) {
        const std::byte* const source = matrix + column * column_bytes + at;
        read_codes(stored, source, codes.data());
        if (format.scale_type == DType::f16 && !format.has_multipliers()) {
          writer.add_plain_block(format, source, codes.data());
        } else {
          writer.add_super_block(format, read_scales(stored, source), codes.data());
        }
      }
    }
  });
}

}  // namespace shoal
