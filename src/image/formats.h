#pragma once

// One decoder for each file format. They give pixels as the file stores them, and their messages
// leave its name to the caller.

#include <cmath>
#include <csetjmp>
#include <string_view>

#include "image/page.h"

namespace shoal::image {

using Bytes = std::span<const std::uint8_t>;

Page decode_png(Bytes file);
Page decode_jpeg(Bytes file);
Page decode_webp(Bytes file);
Page decode_bmp(Bytes file);
Page decode_gif(Bytes file);

/// For a format with several pages.
class PageReader::Decoder {
 public:
  virtual ~Decoder() = default;

  virtual std::optional<Page> next(bool with_text) = 0;
  [[nodiscard]] virtual int count() const = 0;
};

/// The file must outlive its decoder.
std::unique_ptr<PageReader::Decoder> open_tiff(const ByteSource& file);
std::unique_ptr<PageReader::Decoder> open_heif(Bytes file);
std::unique_ptr<PageReader::Decoder> open_pdf(std::shared_ptr<ByteSource> file);

/// The rows of a PNG file, unless it is interlaced, transparent or deeper than 8 bits.
std::optional<Compressed> png_rows(Bytes file);

/// Group 4 code for rows of bits, in which 1 is black.
std::string encode_fax(std::span<std::uint8_t> rows, int width, int height);

/// Refuses an empty page, and one past the pixel limit.
void check_size(std::int64_t width, std::int64_t height);

/// Rounded, since 300 to the inch is stored as 11,811 to the metre.
inline double dpi_from_metric(double pixels_per_metre) {
  return std::round(pixels_per_metre * 0.0254);
}

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// The number in the `count` bytes from `at`, which must lie in `bytes`.
inline std::uint32_t big_endian(Bytes bytes, std::size_t at, std::size_t count) {
  std::uint32_t value = 0;
  for (const std::uint8_t byte : bytes.subspan(at, count)) value = value << 8U | byte;
  return value;
}

[[noreturn]] void fail_cut_off(std::string_view format);
[[noreturn]] void fail_damaged(std::string_view format, std::string_view detail);

/// Runs calls into a C library that reports errors by `longjmp`, and says whether they finished.
/// The jump skips destructors, so `calls` must own nothing.
template <class Calls>
bool finishes(std::jmp_buf& landing, const Calls& calls) {
  if (setjmp(landing) != 0) return false;  // NOLINT(cert-err52-cpp)
  calls();
  return true;
}

}  // namespace shoal::image
