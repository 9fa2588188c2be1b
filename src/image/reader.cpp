#include <shoal/image.h>

#include <algorithm>
#include <utility>

#include "base/context.h"
#include "image/formats.h"
#include "image/orientation.h"
#include "image/resample.h"
#include "platform/files.h"

namespace shoal {
namespace image {

void check_size(std::int64_t width, std::int64_t height) {
  if (width <= 0 || height <= 0) fail("the image is empty: {} x {} pixels", width, height);
  if (width > ImageReader::max_pixels / height) {
    fail("{} x {} pixels is past the limit of {} million; split the image or scale it down", width,
         height, ImageReader::max_pixels / 1'000'000);
  }
  // OCR pads a thin strip to a hundred times its area.
  constexpr std::int64_t longest_side = 1'000'000;
  if (std::max(width, height) > longest_side) {
    fail("{} x {} pixels is past the limit of {} on a side; split the image", width, height,
         longest_side);
  }
}

void fail_cut_off(std::string_view format) { fail("the {} file is cut off", format); }

void fail_damaged(std::string_view format, std::string_view detail) {
  fail("the {} file is damaged: {}", format, detail);
}

namespace {

using namespace std::string_view_literals;

bool has(Bytes file, std::string_view mark, std::size_t at = 0) {
  return at <= file.size() && as_text(file).substr(at).starts_with(mark);
}

bool is_tiff(Bytes file) {
  return has(file, "II*\0"sv) || has(file, "MM\0*"sv) || has(file, "II+\0"sv) ||
         has(file, "MM\0+"sv);
}

/// HEIC and AVIF are both HEIF. Videos have the same container, under other brands.
bool is_heif(Bytes file) {
  return std::ranges::any_of(std::array{"ftyphe", "ftypmif", "ftypmsf1", "ftypavi"},
                             [&](const char* brand) { return has(file, brand, 4); });
}

/// Viewers accept other bytes before the mark, as mail and web servers sometimes leave.
bool is_pdf(Bytes file) {
  constexpr std::size_t searched = 1024;
  return as_text(file).find("%PDF-") < searched;
}

using Decode = Page (*)(Bytes);

/// Null unless the format has only one page.
Decode only_page_decoder(Bytes file) {
  if (has(file, "\x89PNG")) return decode_png;
  if (has(file, "\xff\xd8\xff")) return decode_jpeg;
  if (has(file, "RIFF") && has(file, "WEBP", 8)) return decode_webp;
  if (has(file, "BM") && has(file, "\0\0\0"sv, 15)) return decode_bmp;
  if (has(file, "GIF87a") || has(file, "GIF89a")) return decode_gif;
  return nullptr;
}

Bytes whole(ByteSource& source) {
  const std::span<const std::byte> bytes = source.keep();
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

[[noreturn]] void refuse_format(Bytes file) {
  if (file.empty()) fail("the file is empty");
  constexpr std::string_view known = "PNG, JPEG, TIFF, WebP, HEIC, AVIF, GIF or BMP";
  const auto refuse = [&](std::string_view format, bool found) {
    if (found) unsupported("{} is not supported; convert it to {}", format, known);
  };
  refuse("JPEG 2000", has(file, "jP  ", 4));
  refuse("JPEG XL", has(file, "JXL ", 4) || has(file, "\xff\x0a"));
  fail("cannot decode it: not a {} image, or a PDF", known);
}

/// A standard fax has half as many rows to the inch as columns. A slight difference does not
/// hinder reading, and a huge one is a mistake.
void square_pixels(Page& page) {
  Image& image = page.image;
  const double ratio = image.dpi / page.dpi_down;
  const double stretch = std::max(ratio, 1 / ratio);
  if (!(ratio > 0 && stretch < 8)) page.dpi_down = image.dpi;
  if (!(stretch > 1.4 && stretch < 8)) return;
  const auto width = std::llround(image.width * (ratio < 1 ? stretch : 1));
  const auto height = std::llround(image.height * (ratio < 1 ? 1 : stretch));
  check_size(width, height);
  if (!page.original) page.original = compress(image, page.is_fax);
  const double across = image.dpi * double(width) / image.width;
  page.dpi_down *= double(height) / image.height;
  image = resize(image, static_cast<int>(width), static_cast<int>(height));
  image.dpi = across;
}

void show_as_a_viewer(Page& page) {
  square_pixels(page);
  const int orientation = std::exchange(page.orientation, 1);
  if (orientation < 2 || orientation > 8) return;
  if (page.original) page.original->orientation = orientation;
  page.image = make_upright(std::move(page.image), orientation);
  if (orientation >= 5) std::swap(page.image.dpi, page.dpi_down);
}

}  // namespace

PageReader::PageReader(std::span<const std::byte> bytes, std::string name)
    : name_(std::move(name)), source_(std::make_shared<ByteSource>(bytes)) {}

PageReader::PageReader(const std::filesystem::path& path) : name_(path.string()) {
  std::error_code reported_by_read_file;
  if (std::filesystem::is_regular_file(path, reported_by_read_file)) {
    source_ = std::make_shared<ByteSource>(path);
  } else {
    const auto piped = std::make_shared<const std::string>(read_file(path));
    source_ = std::make_shared<ByteSource>(std::as_bytes(std::span(*piped)), piped);
  }
}

PageReader::~PageReader() = default;

std::optional<Page> PageReader::decode(bool with_text) {
  if (++number_ == 1) {
    constexpr std::size_t telling_bytes = 2048;
    const std::string start = source_->read(0, telling_bytes);
    const Bytes file = as_bytes(start);
    if (const Decode only_page = only_page_decoder(file)) {
      return only_page(whole(*std::exchange(source_, {})));
    }
    if (is_tiff(file)) {
      decoder_ = open_tiff(*source_);
    } else if (is_heif(file)) {
      decoder_ = open_heif(whole(*source_));
    } else if (is_pdf(file)) {
      decoder_ = open_pdf(source_);
      is_pdf_ = true;
    } else {
      refuse_format(file);
    }
  }
  return decoder_ ? decoder_->next(with_text) : std::nullopt;
}

std::optional<Page> PageReader::next(bool with_text) try {
  std::optional<Page> page = decode(with_text);
  if (!page) return page;
  if (!page->flaw.empty()) notice(place() + ": part of the page may be missing: " + page->flaw);
  show_as_a_viewer(*page);
  return page;
} catch (const Error&) {
  rethrow_in(place());
}

std::string PageReader::place() const {
  return number_ == 1 && !is_pdf_ ? name_ : fmt::format("{}, page {}", name_, number_);
}

int PageReader::count() const { return decoder_ ? decoder_->count() : 1; }

}  // namespace image

struct ImageReader::State : image::PageReader {
  using PageReader::PageReader;
};

ImageReader::ImageReader(std::span<const std::byte> bytes, std::string name)
    : state_(std::make_unique<State>(bytes, std::move(name))) {}

ImageReader::ImageReader(const std::filesystem::path& path)
    : state_(std::make_unique<State>(path)) {}

ImageReader::~ImageReader() = default;

std::optional<Image> ImageReader::next() {
  std::optional<image::Page> page = state_->next(false);
  if (!page) return std::nullopt;
  return std::move(page->image);
}

}  // namespace shoal
