#pragma once

// One decoder for each file format. Their messages leave the file's name to the caller.

#include <shoal/image.h>

#include <cmath>
#include <csetjmp>
#include <string_view>

#include "platform/byte_source.h"

namespace shoal::image {

using Bytes = std::span<const std::uint8_t>;

Image decode_png(Bytes file);
Image decode_jpeg(Bytes file);
Image decode_webp(Bytes file);
Image decode_bmp(Bytes file);

/// The file must outlive it.
class TiffPages {
 public:
  explicit TiffPages(const ByteSource& file);
  ~TiffPages();
  TiffPages(const TiffPages&) = delete;
  TiffPages& operator=(const TiffPages&) = delete;

  std::optional<Image> next();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

class PdfPages {
 public:
  explicit PdfPages(const ByteSource& file);
  ~PdfPages();
  PdfPages(const PdfPages&) = delete;
  PdfPages& operator=(const PdfPages&) = delete;

  std::optional<Image> next();
  /// Why part of the last page may be missing, or empty.
  [[nodiscard]] const std::string& flaw() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Refuses an empty page, and one past the pixel limit.
void check_size(std::int64_t width, std::int64_t height);

/// Rounded, since 300 to the inch is stored as 11,811 to the metre.
inline double dpi_from_metric(double pixels_per_metre) {
  return std::round(pixels_per_metre * 0.0254);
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
