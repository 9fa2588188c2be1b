#include <array>
#include <cstdio>

// jpeglib.h needs FILE, and jerror.h needs jpeglib.h.
#include <jpeglib.h>
//
#include <jerror.h>

#include "base/error.h"
#include "image/formats.h"
#include "image/orientation.h"
#include "image/samples.h"

namespace shoal::image {
namespace {

/// A progressive scan of a few bytes costs a pass over the whole image. Encoders write about ten.
constexpr int most_scans = 500;

class JpegDecoder {
 public:
  JpegDecoder() {
    jpeg_.err = jpeg_std_error(&errors_);
    jpeg_.client_data = this;
    errors_.error_exit = on_error;
    errors_.emit_message = on_message;
    progress_.progress_monitor = on_progress;
  }
  ~JpegDecoder() { jpeg_destroy_decompress(&jpeg_); }
  JpegDecoder(const JpegDecoder&) = delete;
  JpegDecoder& operator=(const JpegDecoder&) = delete;

  Page decode(Bytes file) {
    call([&] {
      jpeg_create_decompress(&jpeg_);
      jpeg_.progress = &progress_;
      jpeg_mem_src(&jpeg_, file.data(), file.size());
      jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xffff);
      jpeg_read_header(&jpeg_, TRUE);
    });
    check_size(jpeg_.image_width, jpeg_.image_height);
    const bool inks = jpeg_.num_components == 4;
    jpeg_.out_color_space = inks ? JCS_CMYK : JCS_RGB;
    Samples<std::uint8_t> rgb(static_cast<int>(jpeg_.image_width),
                              static_cast<int>(jpeg_.image_height), 3);
    std::vector<std::uint8_t> cmyk(inks ? std::size_t{4} * rgb.width : 0);
    call([&] {
      jpeg_start_decompress(&jpeg_);
      for (int y = 0; y < rgb.height; ++y) {
        JSAMPROW row = inks ? cmyk.data() : rgb.row(y);
        jpeg_read_scanlines(&jpeg_, &row, 1);
        if (inks) convert_inks(cmyk, rgb.row(y));
      }
    });
    // A baseline file that lacks only its end marker is whole; a progressive one may lack scans.
    if (hit_end_ && jpeg_.progressive_mode != FALSE) fail_cut_off("JPEG");
    Image image = flatten(std::move(rgb));
    image.dpi = dpi(jpeg_.X_density);
    return {std::move(image), dpi(jpeg_.Y_density), orientation(), original(file)};
  }

 private:
  /// PDF has no arithmetic coding.
  [[nodiscard]] std::optional<Compressed> original(Bytes file) const {
    if (jpeg_.arith_code != FALSE) return std::nullopt;
    return Compressed{
        .coding = Coding::jpeg,
        .width = static_cast<int>(jpeg_.image_width),
        .height = static_cast<int>(jpeg_.image_height),
        .channels = jpeg_.num_components,
        .data = std::string(as_text(file)) + (hit_end_ ? "\xff\xd9" : ""),
        .inverted = jpeg_.num_components == 4 && jpeg_.saw_Adobe_marker != FALSE,
        .luma_chroma = jpeg_.jpeg_color_space == JCS_YCbCr || jpeg_.jpeg_color_space == JCS_YCCK};
  }

  /// Files with Adobe's marker store 255 for no ink.
  void convert_inks(Bytes cmyk, std::uint8_t* rgb) const {
    const int flip = jpeg_.saw_Adobe_marker != FALSE ? 0 : 255;
    for (std::size_t at = 0; at < cmyk.size(); at += 4) {
      for (int c = 0; c < 3; ++c) {
        *rgb++ = static_cast<std::uint8_t>((cmyk[at + c] ^ flip) * (cmyk[at + 3] ^ flip) / 255);
      }
    }
  }

  /// JFIF's units are none, inches and centimetres.
  [[nodiscard]] double dpi(int density) const {
    if (jpeg_.density_unit == 2) return dpi_from_metric(100.0 * density);
    return jpeg_.density_unit == 1 ? density : 0;
  }

  /// XMP shares EXIF's marker, and reads as upright.
  [[nodiscard]] int orientation() const {
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr;
         marker = marker->next) {
      const int found = exif_orientation({marker->data, marker->data_length});
      if (found != 1) return found;
    }
    return 1;
  }

  template <class Calls>
  void call(const Calls& calls) {
    if (finishes(landing_, calls)) return;
    if (hit_end_) fail_cut_off("JPEG");
    if (jpeg_.input_scan_number > most_scans) {
      unsupported("the JPEG file is past the limit of {} scans; convert it to PNG", most_scans);
    }
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg_), message.data());
    switch (errors_.msg_code) {
      case JERR_IMAGE_TOO_BIG:
        check_size(jpeg_.image_width, jpeg_.image_height);
        [[fallthrough]];
      case JERR_BAD_PRECISION:
      case JERR_SOF_UNSUPPORTED:
        unsupported("this kind of JPEG is not supported ({}); convert it to PNG", message.data());
      default:
        fail_damaged("JPEG", message.data());
    }
  }

  static void on_error(j_common_ptr jpeg) {
    std::longjmp(static_cast<JpegDecoder*>(jpeg->client_data)->landing_, 1);
  }

  static void on_progress(j_common_ptr jpeg) {
    if (reinterpret_cast<j_decompress_ptr>(jpeg)->input_scan_number > most_scans) on_error(jpeg);
  }

  /// libjpeg only warns of lost pixels, and paints them grey.
  static void on_message(j_common_ptr jpeg, int /*level*/) {
    switch (jpeg->err->msg_code) {
      case JWRN_JPEG_EOF:
        static_cast<JpegDecoder*>(jpeg->client_data)->hit_end_ = true;
        break;
      case JWRN_HIT_MARKER:
      case JWRN_HUFF_BAD_CODE:
      case JWRN_MUST_RESYNC:
        on_error(jpeg);
        break;
      default:
        break;
    }
  }

  jpeg_decompress_struct jpeg_{};
  jpeg_error_mgr errors_{};
  jpeg_progress_mgr progress_{};
  std::jmp_buf landing_{};
  bool hit_end_ = false;
};

}  // namespace

Page decode_jpeg(Bytes file) { return JpegDecoder().decode(file); }

}  // namespace shoal::image
