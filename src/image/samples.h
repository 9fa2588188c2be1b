#pragma once

// From the samples that a file holds to an opaque 8-bit RGB image.

#include <shoal/image.h>

namespace shoal::image {

/// Interleaved channels: grey, grey and alpha, RGB, or RGB and alpha.
template <class T>
struct Samples {
  Samples(int columns, int rows, int channel_count)
      : width(columns), height(rows), channels(channel_count), values(row_length() * rows) {}

  [[nodiscard]] std::size_t row_length() const { return std::size_t(width) * channels; }
  [[nodiscard]] T* row(std::size_t y) { return values.data() + y * row_length(); }
  [[nodiscard]] bool has_alpha() const { return channels % 2 == 0; }
  [[nodiscard]] int colours() const { return channels < 3 ? 1 : 3; }

  int width;
  int height;
  int channels;
  std::vector<T> values;
};

/// Spreads the range that the colours use over 8 bits, since scanners and cameras often fill only
/// 10 or 12 of their 16. For `std::uint16_t`, `std::int16_t`, `std::int32_t`, `std::uint32_t` and
/// `float`.
template <class T>
Samples<std::uint8_t> to_8_bits(const Samples<T>& deep);

enum class Alpha : std::uint8_t { straight, premultiplied };

/// Lays the samples over white, or over a darker background if light shapes would vanish on white.
Image flatten(Samples<std::uint8_t> samples, Alpha alpha = Alpha::straight);

}  // namespace shoal::image
