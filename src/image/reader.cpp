#include <shoal/image.h>

#include <algorithm>

#include "base/context.h"
#include "image/formats.h"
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

using Decode = Image (*)(image::Bytes);

/// Null unless the format has only one page.
Decode only_page_decoder(image::Bytes file) {
  if (has(file, "\x89PNG")) return image::decode_png;
  if (has(file, "\xff\xd8\xff")) return image::decode_jpeg;
  if (has(file, "RIFF") && has(file, "WEBP", 8)) return image::decode_webp;
  if (has(file, "BM") && has(file, "\0\0\0"sv, 15)) return image::decode_bmp;
  return nullptr;
}

image::Bytes as_image_bytes(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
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
  /// Returns the page of a format that has only one.
  std::optional<Image> open() {
    constexpr std::size_t telling_bytes = 2048;
    const std::string start = source.read(0, telling_bytes);
    const image::Bytes file = as_image_bytes(std::as_bytes(std::span(start)));
    if (const Decode decode = only_page_decoder(file)) {
      ByteSource whole = std::move(source);
      return decode(as_image_bytes(whole.keep()));
    }
    if (is_tiff(file)) {
      watch([&] { tiff.emplace(source); });
    } else if (is_pdf(file)) {
      pdf.emplace(source);
    } else {
      refuse_format(file);
    }
    return std::nullopt;
  }

  /// libtiff takes a read that failed for damage, or passes over it. No page follows such a read.
  void watch(const std::function<void()>& read_tiff) {
    const auto check = [&] {
      try {
        source.require_unchanged();
      } catch (const Error&) {
        tiff.reset();
        throw;
      }
    };
    try {
      read_tiff();
    } catch (const Error&) {
      check();
      throw;
    }
    check();
  }

  std::optional<Image> next() {
    std::optional<Image> image;
    if (++page == 1) image = open();
    if (tiff) watch([&] { image = tiff->next(); });
    if (!pdf) return image;
    image = pdf->next();
    if (!pdf->flaw().empty()) notice(place() + ": part of the page may be missing: " + pdf->flaw());
    return image;
  }

  [[nodiscard]] std::string place() const {
    return page == 1 && !pdf ? name : fmt::format("{}, page {}", name, page);
  }

  std::string name;
  ByteSource source{std::span<const std::byte>()};
  std::optional<image::TiffPages> tiff;
  std::optional<image::PdfPages> pdf;
  int page = 0;
};

ImageReader::ImageReader(std::span<const std::byte> bytes, std::string name)
    : state_(std::make_unique<State>()) {
  state_->name = std::move(name);
  state_->source = ByteSource(bytes);
}

ImageReader::ImageReader(const std::filesystem::path& path) : ImageReader({}, path.string()) {
  std::error_code reported_by_read_file;
  if (std::filesystem::is_regular_file(path, reported_by_read_file)) {
    state_->source = ByteSource(path);
  } else {
    const auto piped = std::make_shared<const std::string>(read_file(path));
    state_->source = ByteSource(std::as_bytes(std::span(*piped)), piped);
  }
}

ImageReader::~ImageReader() = default;

std::optional<Image> ImageReader::next() {
  try {
    return state_->next();
  } catch (const Error&) {
    rethrow_in(state_->place());
  }
}

}  // namespace shoal
