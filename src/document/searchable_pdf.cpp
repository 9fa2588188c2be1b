#include <shoal/document.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "document/pdf_font.h"
#include "image/encode.h"
#include "ocr/geometry.h"
#include "text/utf8.h"

namespace shoal::document {
namespace {

using ocr::Box;
using ocr::Point;

/// Cameras and editors write 72 or 96 dpi whatever the subject, so a low resolution is believed
/// only up to A3. Without one, the page is as long as A4, or smaller at a screen's resolution.
double points_per_pixel(const Image& image) {
  constexpr double a4_inches = 11.69;
  constexpr double a3_inches = 16.6;
  constexpr double longest_page_inches = 200;  // what viewers accept
  constexpr double screen_dpi = 96;
  const double length = std::max(image.width, image.height);
  const bool believable =
      image.dpi < 10'000 && (image.dpi >= 100 || length <= a3_inches * image.dpi);
  // A long receipt or web page is sized by its width.
  const double sized_by = std::min(length, 2.0 * std::min(image.width, image.height));
  const double dpi = believable ? image.dpi : std::max(screen_dpi, sized_by / a4_inches);
  return 72 / std::max(dpi, length / longest_page_inches);
}

std::optional<std::string> grey_levels(const Image& image) {
  std::string levels;
  levels.reserve(image.pixels.size() / 3);
  for (std::size_t at = 0; at < image.pixels.size(); at += 3) {
    const std::uint8_t* rgb = &image.pixels[at];
    if (rgb[0] != rgb[1] || rgb[0] != rgb[2]) return std::nullopt;
    levels += static_cast<char>(rgb[0]);
  }
  return levels;
}

/// Exact, unless JPEG takes less than half the room, as it does for photos and grainy scans.
int add_image(PdfObjects& objects, const Image& image) {
  const std::optional<std::string> grey = grey_levels(image);
  const std::string_view rgb(reinterpret_cast<const char*>(image.pixels.data()),
                             image.pixels.size());
  const bool fits_jpeg = std::max(image.width, image.height) <= image::max_jpeg_side;
  const std::string jpeg = fits_jpeg ? image::encode_jpeg(image, grey.has_value()) : "";
  const std::optional<std::string> exact =
      deflated(grey ? *grey : rgb, fits_jpeg ? 2 * jpeg.size() : std::string::npos);
  return objects.add_stream(
      fmt::format("/Type /XObject /Subtype /Image /Width {} /Height {} /BitsPerComponent 8 "
                  "/ColorSpace /Device{} /Filter /{}Decode",
                  image.width, image.height, grey ? "Gray" : "RGB", exact ? "Flate" : "DCT"),
      exact ? *exact : jpeg);
}

/// Operators that stretch each word over its box. Positions are in points, from the bottom left.
class TextLayer {
 public:
  TextLayer(HiddenFont& font, double scale, int rows) : font_(font), scale_(scale), rows_(rows) {}

  void add(const ocr::Line& line) {
    Box frame = Box::of(line.box);
    const bool askew = !straighten(frame);
    // Text extractors break a sloping line into letters, unless it is given whole.
    if (askew) {
      operators_ +=
          fmt::format("/Span << /ActualText <FEFF{}> >> BDC\n", hex_utf16(to_utf32(line.text)));
    }
    const Point baseline =
        frame.centre + frame.down() * (frame.height * float(0.5 - HiddenFont::descent));
    operators_ += fmt::format("BT 3 Tr /Hidden {:.2f} Tf\n", size_of(frame));
    std::optional<float> last_end;
    for (const ocr::Word& word : line.words) {
      const Box box = Box::of(word.box);
      const float start = ocr::dot(box.centre - baseline, frame.along) - box.length / 2;
      if (last_end) show(U" ", frame, baseline, {*last_end, start});
      last_end = start + box.length;
      show(to_utf32(word.text), frame, baseline, {start, *last_end});
    }
    operators_ += askew ? "ET\nEMC\n" : "ET\n";
  }

  [[nodiscard]] const std::string& operators() const { return operators_; }

 private:
  /// Turns a line to the nearest edge of the page, if its ends move by under a quarter of its
  /// height.
  static bool straighten(Box& frame) {
    const Point edge{std::round(frame.along.x), std::round(frame.along.y)};
    const float drift = std::abs(ocr::dot(frame.down(), edge)) * frame.length / 2;
    if (ocr::dot(edge, edge) != 1 || drift > frame.height / 4) return false;
    frame.along = edge;
    return true;
  }

  [[nodiscard]] double size_of(const Box& frame) const {
    return std::max(frame.height * scale_, 0.1);
  }

  void show(std::u32string_view text, const Box& frame, Point baseline, ocr::Interval place) {
    const Point origin = baseline + frame.along * place.low;
    const double natural = double(text.size()) * HiddenFont::advance * size_of(frame);
    const double percent = std::max(100 * place.length() * scale_ / natural, 1.0);
    const auto [x, y] = frame.along;
    operators_ += fmt::format("{:.4f} {:.4f} {:.4f} {:.4f} {:.2f} {:.2f} Tm {:.2f} Tz {} Tj\n", x,
                              -y, y, x, origin.x * scale_, (float(rows_) - origin.y) * scale_,
                              percent, font_.encode(text));
  }

  HiddenFont& font_;
  double scale_;
  int rows_;
  std::string operators_;
};

}  // namespace

struct SearchablePdf::State {
  PdfObjects objects;
  int tree_number = objects.reserve();
  int font_number = objects.reserve();
  HiddenFont font;
  std::vector<int> pages;
};

SearchablePdf::SearchablePdf() : state_(std::make_unique<State>()) {}
SearchablePdf::~SearchablePdf() = default;

std::string SearchablePdf::add_page(const Image& image, std::span<const ocr::Line> lines) {
  const double scale = points_per_pixel(image);
  const double width = image.width * scale;
  const double height = image.height * scale;
  TextLayer text(state_->font, scale, image.height);
  for (const ocr::Line& line : lines) text.add(line);

  const int picture = add_image(state_->objects, image);
  const int contents = state_->objects.add_compressed_stream(
      "",
      fmt::format("q {:.4f} 0 0 {:.4f} 0 0 cm /Scan Do Q\n{}", width, height, text.operators()));
  state_->pages.push_back(state_->objects.add(
      fmt::format("<< /Type /Page /Parent {} 0 R /MediaBox [0 0 {:.4f} {:.4f}] /Contents {} 0 R "
                  "/Resources << /XObject << /Scan {} 0 R >> /Font << /Hidden {} 0 R >> >> >>",
                  state_->tree_number, width, height, contents, picture, state_->font_number)));
  return state_->objects.take();
}

std::string SearchablePdf::finish() {
  state_->font.write(state_->objects, state_->font_number);
  state_->objects.set(state_->tree_number,
                      fmt::format("<< /Type /Pages /Count {} /Kids [{} 0 R] >>",
                                  state_->pages.size(), fmt::join(state_->pages, " 0 R\n")));
  state_->objects.end(
      state_->objects.add(fmt::format("<< /Type /Catalog /Pages {} 0 R >>", state_->tree_number)));
  return state_->objects.take();
}

}  // namespace shoal::document
