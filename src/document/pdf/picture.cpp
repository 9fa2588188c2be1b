#include "document/pdf/picture.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace shoal::document {
namespace {

/// Cameras and editors write 72 or 96 dpi whatever the subject, so a low resolution is believed
/// only up to A3. Without one, the page is as long as A4, or smaller at a screen's resolution.
double points_per_pixel(double columns, double rows, double stated_dpi) {
  constexpr double a4_inches = 11.69;
  constexpr double a3_inches = 16.6;
  constexpr double longest_page_inches = 200;  // what viewers accept
  constexpr double screen_dpi = 96;
  const double length = std::max(columns, rows);
  const bool believable =
      stated_dpi < 10'000 && (stated_dpi >= 100 || length <= a3_inches * stated_dpi);
  // A long receipt or web page is sized by its width.
  const double sized_by = std::min(length, 2 * std::min(columns, rows));
  const double dpi = believable ? stated_dpi : std::max(screen_dpi, sized_by / a4_inches);
  return 72 / std::max(dpi, length / longest_page_inches);
}

std::string colour_space(const image::Compressed& pixels) {
  if (!pixels.palette.empty()) {
    return fmt::format("[/Indexed /DeviceRGB {} <{:02x}>]", pixels.palette.size() / 3 - 1,
                       fmt::join(std::as_bytes(std::span(pixels.palette)), ""));
  }
  return pixels.channels == 1 ? "/DeviceGray" : pixels.channels == 3 ? "/DeviceRGB" : "/DeviceCMYK";
}

std::string filter_of(const image::Compressed& pixels) {
  if (pixels.coding == image::Coding::fax) {
    return fmt::format("/CCITTFaxDecode /DecodeParms << /K -1 /Columns {} /Rows {} >>",
                       pixels.width, pixels.height);
  }
  if (pixels.coding == image::Coding::jpeg) {
    return fmt::format("/DCTDecode /DecodeParms << /ColorTransform {} >> {}",
                       int{pixels.luma_chroma}, pixels.inverted ? "/Decode [1 0 1 0 1 0 1 0]" : "");
  }
  return fmt::format(
      "/FlateDecode /DecodeParms << /Predictor 15 /Colors {} /BitsPerComponent {} /Columns {} >>",
      pixels.channels, pixels.bits, pixels.width);
}

/// For each EXIF orientation, the matrix that shows the unit square upright.
constexpr std::array<const char*, 8> upright_matrices = {
    "1 0 0 1 0 0",   "-1 0 0 1 1 0", "-1 0 0 -1 1 1", "1 0 0 -1 0 1",
    "0 -1 -1 0 1 1", "0 -1 1 0 0 1", "0 1 1 0 0 0",   "0 1 -1 0 1 0"};

}  // namespace

Picture::Picture(const Page& page) {
  const image::Page nothing_more;
  const image::Page& stored = page.source ? page.source->stored : nothing_more;
  const Image& image = page.image;
  const bool has_dpi = image.dpi > 0 && stored.dpi_down > 0;
  const double rows = image.height * (has_dpi ? image.dpi / stored.dpi_down : 1);
  const double scale = points_per_pixel(image.width, rows, image.dpi);
  width = image.width * scale;
  height = rows * scale;

  image::Compressed pixels =
      stored.original ? *stored.original : image::compress(image, stored.is_fax);
  dictionary = fmt::format(
      "<< /Type /XObject /Subtype /Image /Width {} /Height {} /BitsPerComponent {} /ColorSpace {} "
      "/Filter {} >>",
      pixels.width, pixels.height, pixels.bits, colour_space(pixels), filter_of(pixels));
  operators = fmt::format("q {:.4f} 0 0 {:.4f} 0 0 cm {} cm /Scan Do Q\n", width, height,
                          upright_matrices.at(pixels.orientation - 1));
  data = std::move(pixels.data);
}

}  // namespace shoal::document
