#include <png.h>

#include <array>
#include <bit>
#include <cstdio>
#include <cstring>

#include "base/error.h"
#include "image/formats.h"
#include "image/orientation.h"
#include "image/samples.h"

namespace shoal::image {
namespace {

class PngDecoder {
 public:
  explicit PngDecoder(Bytes file)
      : rest_(file),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, on_warning)),
        info_(png_create_info_struct(png_)) {}
  ~PngDecoder() { png_destroy_read_struct(&png_, &info_, nullptr); }
  PngDecoder(const PngDecoder&) = delete;
  PngDecoder& operator=(const PngDecoder&) = delete;

  Page decode() {
    if (info_ == nullptr) throw std::bad_alloc();
    call([this] {
      png_set_read_fn(png_, this, on_read);
      png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);  // `check_size` says it better
      png_read_info(png_, info_);
    });
    check_size(png_get_image_width(png_, info_), png_get_image_height(png_, info_));
    call([this] {
      png_set_expand(png_);
      if (std::endian::native == std::endian::little) png_set_swap(png_);
      passes_ = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
    });
    Image image = flatten(png_get_bit_depth(png_, info_) == 16 ? to_8_bits(read<std::uint16_t>())
                                                               : read<std::uint8_t>());
    // EXIF may follow the pixels. They are whole by now, so damage past them does no harm.
    finishes(landing_, [this] { png_read_end(png_, info_); });
    png_bytep exif = nullptr;
    png_uint_32 exif_size = 0;
    png_get_eXIf_1(png_, info_, &exif_size, &exif);
    image.dpi = dpi_from_metric(png_get_x_pixels_per_meter(png_, info_));
    return {std::move(image), dpi_from_metric(png_get_y_pixels_per_meter(png_, info_)),
            exif_orientation({exif, exif_size})};
  }

 private:
  template <class T>
  Samples<T> read() {
    Samples<T> samples(static_cast<int>(png_get_image_width(png_, info_)),
                       static_cast<int>(png_get_image_height(png_, info_)),
                       png_get_channels(png_, info_));
    call([&] {
      for (int pass = 0; pass < passes_; ++pass) {
        for (int y = 0; y < samples.height; ++y) {
          png_read_row(png_, reinterpret_cast<png_bytep>(samples.row(y)), nullptr);
        }
      }
    });
    return samples;
  }

  template <class Calls>
  void call(const Calls& calls) {
    if (finishes(landing_, calls)) return;
    if (cut_off_) fail_cut_off("PNG");
    fail_damaged("PNG", message_.data());
  }

  static void on_read(png_structp png, png_bytep out, std::size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    self.cut_off_ = count > self.rest_.size();
    if (self.cut_off_) png_error(png, "");
    std::memcpy(out, self.rest_.data(), count);
    self.rest_ = self.rest_.subspan(count);
  }

  static void on_error(png_structp png, const char* message) {
    auto& self = *static_cast<PngDecoder*>(png_get_error_ptr(png));
    std::snprintf(self.message_.data(), self.message_.size(), "%s", message);
    std::longjmp(self.landing_, 1);
  }

  static void on_warning(png_structp /*png*/, const char* /*message*/) {}

  Bytes rest_;
  bool cut_off_ = false;
  int passes_ = 1;
  std::array<char, 200> message_{};
  std::jmp_buf landing_{};
  png_structp png_;
  png_infop info_;
};

}  // namespace

Page decode_png(Bytes file) {
  Page page = PngDecoder(file).decode();
  page.original = png_rows(file);
  return page;
}

// A chunk is a length, a name, the contents and a checksum.
std::optional<Compressed> png_rows(Bytes file) {
  Compressed rows;
  bool indexed = false;
  for (Bytes rest = file.subspan(8); rest.size() >= 12;) {
    const std::size_t length = big_endian(rest, 0, 4);
    if (length > rest.size() - 12) break;
    const std::string_view name = as_text(rest.subspan(4, 4));
    const Bytes body = rest.subspan(8, length);
    rest = rest.subspan(length + 12);
    if (name == "IEND") break;
    if (name == "tRNS") return std::nullopt;
    if (name == "IDAT") rows.data += as_text(body);
    if (name == "PLTE" && indexed) rows.palette = as_text(body);
    if (name != "IHDR" || length != 13) continue;
    const int type = body[9];
    if (body[8] > 8 || (type & PNG_COLOR_MASK_ALPHA) != 0 || body[12] != 0) return std::nullopt;
    rows.width = static_cast<int>(big_endian(body, 0, 4));
    rows.height = static_cast<int>(big_endian(body, 4, 4));
    rows.bits = body[8];
    rows.channels = type == PNG_COLOR_TYPE_RGB ? 3 : 1;
    indexed = type == PNG_COLOR_TYPE_PALETTE;
  }
  return rows;
}

}  // namespace shoal::image
