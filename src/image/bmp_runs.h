#pragma once

// What stb_image leaves out of BMP: its resolution and its run lengths.

#include "image/formats.h"

namespace shoal::image {

/// All zero for the oldest header, which has none of these but the size.
struct BmpHeader {
  explicit BmpHeader(Bytes file);

  [[nodiscard]] bool has_runs() const {
    return (compression == 1 && bits == 8) || (compression == 2 && bits == 4);
  }
  [[nodiscard]] bool holds_a_file() const { return compression == 4 || compression == 5; }

  std::uint32_t pixels_at = 0;
  std::int64_t width = 0;
  std::int64_t height = 0;
  std::uint32_t bits = 0;
  std::uint32_t compression = 0;
  std::uint32_t columns_per_metre = 0;
  std::uint32_t rows_per_metre = 0;
};

/// The same file, uncompressed.
std::vector<std::uint8_t> expand_runs(Bytes file);

}  // namespace shoal::image
