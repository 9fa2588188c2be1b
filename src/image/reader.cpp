#include <shoal/image.h>

#include <algorithm>

#include "core/context.h"
#include "core/os.h"
#include "image/formats.h"
#include "io/files.h"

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

}  // namespace image

namespace {

using namespace std::string_view_literals;

bool has(image::Bytes file, std::string_view mark, std::size_t at = 0) {
  const std::string_view text(reinterpret_cast<const char*>(file.data()), file.size());
  return at <= text.size() && text.substr(at).starts_with(mark);
}

bool is_tiff(image::Bytes file) {
  return has(file, "II*\0"sv) || has(file, "MM\0*"sv) || has(file, "II+\0"sv) ||
         has(file, "MM\0+"sv);
}

/// Viewers accept other bytes before the mark, as mail and web servers sometimes leave.
bool is_pdf(image::Bytes file) {
  constexpr std::size_t searched = 1024;
  for (std::size_t at = 0; at < searched; ++at) {
    if (has(file, "%PDF-", at)) return true;
  }
  return false;
}

std::optional<Image> decode_only_page(image::Bytes file) {
  if (has(file, "\x89PNG")) return image::decode_png(file);
  if (has(file, "\xff\xd8\xff")) return image::decode_jpeg(file);
  if (has(file, "RIFF") && has(file, "WEBP", 8)) return image::decode_webp(file);
  if (has(file, "BM") && has(file, "\0\0\0"sv, 15)) return image::decode_bmp(file);
  return std::nullopt;
}

[[noreturn]] void refuse_format(image::Bytes file) {
  if (file.empty()) fail("the file is empty");
  constexpr std::string_view known = "PNG, JPEG, TIFF, WebP or BMP";
  const auto refuse = [&](std::string_view format, bool found) {
    if (found) unsupported("{} is not supported; convert it to {}", format, known);
  };
  refuse("GIF", has(file, "GIF8"));
  refuse("HEIC", has(file, "ftyphei", 4) || has(file, "ftypmif1", 4));
  refuse("AVIF", has(file, "ftypavi", 4));
  refuse("JPEG 2000", has(file, "jP  ", 4));
  fail("cannot decode it: not a {} image, or a PDF", known);
}

}  // namespace

struct ImageReader::State {
  std::optional<Image> next() {
    const image::Bytes file(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size());
    if (++page == 1) {
      if (std::optional<Image> image = decode_only_page(file)) return image;
      if (is_tiff(file)) {
        tiff.emplace(file);
      } else if (is_pdf(file)) {
        pdf.emplace(file);
      } else {
        refuse_format(file);
      }
    }
    if (!pdf) return tiff ? tiff->next() : std::nullopt;
    std::optional<Image> image = pdf->next();
    if (!pdf->flaw().empty()) notice(place() + ": part of the page may be missing: " + pdf->flaw());
    return image;
  }

  [[nodiscard]] std::string place() const {
    return page == 1 && !pdf ? name : fmt::format("{}, page {}", name, page);
  }

  std::string name;
  std::optional<MappedFile> mapped;
  std::string piped;
  std::span<const std::byte> bytes;
  std::optional<image::TiffPages> tiff;
  std::optional<image::PdfPages> pdf;
  int page = 0;
};

ImageReader::ImageReader(std::span<const std::byte> bytes, std::string name)
    : state_(std::make_unique<State>()) {
  state_->name = std::move(name);
  state_->bytes = bytes;
}

ImageReader::ImageReader(const std::filesystem::path& path) : ImageReader({}, path.string()) {
  std::error_code reported_by_read_file;
  if (std::filesystem::is_regular_file(path, reported_by_read_file)) {
    state_->bytes = state_->mapped.emplace(path).bytes();
  } else {
    state_->piped = read_file(path);
    state_->bytes = std::as_bytes(std::span(state_->piped));
  }
}

ImageReader::~ImageReader() = default;

std::optional<Image> ImageReader::next() {
  try {
    std::optional<Image> page = state_->next();
    if (state_->mapped) state_->mapped->drop_pages();
    return page;
  } catch (const Error&) {
    rethrow_in(state_->place());
  }
}

}  // namespace shoal
