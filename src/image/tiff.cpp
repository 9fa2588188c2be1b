#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "base/error.h"
#include "image/formats.h"
#include "image/jpeg_strips.h"
#include "image/samples.h"

namespace shoal::image {
namespace {

/// libtiff's handle on a file, and what went wrong with it.
class TiffFile {
 public:
  explicit TiffFile(const ByteSource& bytes) : bytes_(bytes) {
    const std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(
        TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
    TIFFOpenOptionsSetErrorHandlerExtR(options.get(), on_error, this);
    TIFFOpenOptionsSetWarningHandlerExtR(options.get(), on_warning, nullptr);
    TIFFOpenOptionsSetMaxSingleMemAlloc(options.get(), 8 * ImageReader::max_pixels);
    tiff_.reset(TIFFClientOpenExt(
        "TIFF", "rm", this, on_read, [](thandle_t, void*, tmsize_t) { return tmsize_t{-1}; },
        on_seek, [](thandle_t) { return 0; },
        [](thandle_t self) { return toff_t{static_cast<TiffFile*>(self)->bytes_.size()}; }, nullptr,
        nullptr, options.get()));
    if (!tiff_) report();
  }

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }
  [[nodiscard]] std::uint64_t size() const { return bytes_.size(); }

  template <class T>
  [[nodiscard]] T field(std::uint32_t tag, T absent = 0) const {
    TIFFGetFieldDefaulted(get(), tag, &absent);
    return absent;
  }

  void forget_errors() {
    error_.clear();
    cut_off_ = false;
  }

  [[noreturn]] void report() const {
    if (cut_off_) fail_cut_off("TIFF");
    fail_damaged("TIFF", error_.empty() ? "a page cannot be read" : error_);
  }

 private:
  static tmsize_t on_read(thandle_t handle, void* out, tmsize_t count) {
    auto& self = *static_cast<TiffFile*>(handle);
    const toff_t start = std::min<toff_t>(self.position_, self.bytes_.size());
    const auto taken = static_cast<tmsize_t>(std::min<toff_t>(count, self.bytes_.size() - start));
    self.cut_off_ |= taken < count;
    try {
      self.bytes_.read(start, std::span(static_cast<std::byte*>(out), taken));
    } catch (const Error& error) {
      self.error_ = error.what();  // an exception must not pass through libtiff
      return -1;
    }
    self.position_ += taken;
    return taken;
  }

  static toff_t on_seek(thandle_t handle, toff_t offset, int whence) {
    auto& self = *static_cast<TiffFile*>(handle);
    if (whence == SEEK_CUR) offset += self.position_;
    if (whence == SEEK_END) offset += self.bytes_.size();
    return self.position_ = offset;
  }

  static int on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format,
                      va_list arguments) {
    std::array<char, 256> message{};
    std::vsnprintf(message.data(), message.size(), format, arguments);
    std::string& error = static_cast<TiffFile*>(handle)->error_;
    if (error.empty()) error = message.data();
    return 1;
  }

  static int on_warning(TIFF* /*tiff*/, void* /*handle*/, const char* /*module*/,
                        const char* /*format*/, va_list /*arguments*/) {
    return 1;
  }

  const ByteSource& bytes_;
  toff_t position_ = 0;
  bool cut_off_ = false;
  std::string error_;
  std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff_{nullptr, TIFFClose};
};

/// The current page's tags.
struct Tags {
  explicit Tags(const TiffFile& file)
      : width(file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
        height(file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
        bits(file.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE)),
        samples(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
        format(file.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT)),
        photometric(file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK)),
        orientation(file.field<std::uint16_t>(TIFFTAG_ORIENTATION)),
        colours(photometric == PHOTOMETRIC_RGB ? 3 : 1) {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetFieldDefaulted(file.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    if (count > 0 && samples > colours) extra = kinds[0];
  }

  /// Grey or RGB in whole bytes, which need no help from libtiff's converter.
  [[nodiscard]] bool plain() const {
    return photometric <= PHOTOMETRIC_RGB && samples >= colours && bits % 8 == 0;
  }

  std::uint32_t width;
  std::uint32_t height;
  int bits;
  int samples;
  int format;
  int photometric;
  int orientation;
  int colours;
  int extra = EXTRASAMPLE_UNSPECIFIED;
};

/// Gathers strips or tiles, whether their channels are interleaved or in planes.
template <class T>
Samples<T> read_plain(const TiffFile& file, const Tags& tags) {
  TIFF* tiff = file.get();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const bool planar = file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  const std::size_t block_width = tiled ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : tags.width;
  const std::size_t block_height =
      tiled ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
            : std::min(file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), tags.height);
  const std::size_t stored = planar ? 1 : tags.samples;
  check_size(std::int64_t(block_width * ((stored + 3) / 4)), std::int64_t(block_height));

  Samples<T> result(int(tags.width), int(tags.height),
                    tags.colours + (tags.extra == EXTRASAMPLE_UNSPECIFIED ? 0 : 1));
  const std::size_t channels = result.channels;
  std::vector<T> block(block_width * block_height * stored);
  const auto bytes = static_cast<tmsize_t>(block.size() * sizeof(T));
  const auto read_block = [&](std::uint32_t left, std::uint32_t top, std::uint16_t plane) {
    const tmsize_t read =
        tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane), block.data(),
                                    bytes)
              : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), block.data(), bytes);
    if (read < 0) file.report();
    const std::size_t columns = std::min<std::size_t>(block_width, tags.width - left);
    for (std::size_t y = 0; y < std::min<std::size_t>(block_height, tags.height - top); ++y) {
      const T* in = &block[y * block_width * stored];
      T* out = result.row(top + y) + left * channels + plane;
      for (std::size_t c = 0; c < std::min(stored, channels); ++c) {
        for (std::size_t x = 0; x < columns; ++x) out[x * channels + c] = in[x * stored + c];
      }
    }
  };
  for (std::size_t plane = 0; plane < (planar ? channels : 1); ++plane) {
    for (std::size_t top = 0; top < tags.height; top += block_height) {
      for (std::size_t left = 0; left < tags.width; left += block_width) {
        read_block(left, top, plane);
      }
    }
  }
  return result;
}

Samples<std::uint8_t> read_as_8_bits(const TiffFile& file, const Tags& tags) {
  const auto is = [&](int bits, int format) { return tags.bits == bits && tags.format == format; };
  if (tags.bits == 8) return read_plain<std::uint8_t>(file, tags);
  if (is(16, SAMPLEFORMAT_UINT)) return to_8_bits(read_plain<std::uint16_t>(file, tags));
  if (is(16, SAMPLEFORMAT_INT)) return to_8_bits(read_plain<std::int16_t>(file, tags));
  if (is(32, SAMPLEFORMAT_UINT)) return to_8_bits(read_plain<std::uint32_t>(file, tags));
  if (is(32, SAMPLEFORMAT_INT)) return to_8_bits(read_plain<std::int32_t>(file, tags));
  if (is(32, SAMPLEFORMAT_IEEEFP)) return to_8_bits(read_plain<float>(file, tags));
  unsupported("TIFF with {}-bit samples of this type is not supported; convert it to PNG",
              tags.bits);
}

Image decode_plain(const TiffFile& file, const Tags& tags) {
  Samples<std::uint8_t> samples = read_as_8_bits(file, tags);
  if (tags.photometric == PHOTOMETRIC_MINISWHITE) {
    for (std::size_t at = 0; at < samples.values.size(); at += samples.channels) {
      samples.values[at] ^= 0xff;
    }
  }
  return flatten(std::move(samples),
                 tags.extra == EXTRASAMPLE_ASSOCALPHA ? Alpha::premultiplied : Alpha::straight);
}

/// Fax, palette, CMYK, YCbCr and Lab pages.
Image decode_converted(const TiffFile& file, const Tags& tags) {
  std::array<char, 1024> reason{};
  if (TIFFRGBAImageOK(file.get(), reason.data()) == 0) {
    unsupported("this kind of TIFF is not supported ({}); convert it to PNG", reason.data());
  }
  std::vector<std::uint32_t> packed(std::size_t{tags.width} * tags.height);
  // Asking for the stored orientation turns nothing: libtiff can mirror, but not transpose.
  if (TIFFReadRGBAImageOriented(file.get(), tags.width, tags.height, packed.data(),
                                tags.orientation, 1) == 0) {
    file.report();
  }
  Image image{int(tags.width), int(tags.height), std::vector<std::uint8_t>(packed.size() * 3)};
  std::uint8_t* out = image.pixels.data();
  for (const std::uint32_t pixel : packed) {
    *out++ = TIFFGetR(pixel);
    *out++ = TIFFGetG(pixel);
    *out++ = TIFFGetB(pixel);
  }
  return image;
}

double dpi_of(const TiffFile& file, std::uint32_t tag) {
  const double stated = file.field<float>(tag);
  const auto unit = file.field<std::uint16_t>(TIFFTAG_RESOLUTIONUNIT);
  if (unit == RESUNIT_CENTIMETER) return dpi_from_metric(100 * stated);
  return unit == RESUNIT_INCH ? stated : 0;
}

std::optional<Compressed> original_jpeg(const TiffFile& file, const Tags& tags) {
  TIFF* tiff = file.get();
  const bool is_grey = tags.photometric == PHOTOMETRIC_MINISBLACK && tags.samples == 1;
  const bool luma_chroma = tags.photometric == PHOTOMETRIC_YCBCR;
  const bool is_colour = (luma_chroma || tags.photometric == PHOTOMETRIC_RGB) && tags.samples == 3;
  if (!(is_grey || is_colour) || tags.bits != 8 || TIFFIsTiled(tiff) != 0 ||
      file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    return std::nullopt;
  }
  std::vector<std::string> strips(TIFFNumberOfStrips(tiff));
  std::uint64_t total = 0;
  for (std::uint32_t i = 0; i < strips.size(); ++i) {
    const std::uint64_t size = TIFFGetStrileByteCount(tiff, i);
    if (size > file.size() - total) return std::nullopt;
    total += size;
    strips[i].resize(size);
    if (TIFFReadRawStrip(tiff, i, strips[i].data(), tmsize_t(size)) < 0) return std::nullopt;
  }
  std::uint32_t size = 0;
  const std::uint8_t* tables = nullptr;
  TIFFGetField(tiff, TIFFTAG_JPEGTABLES, &size, &tables);
  std::optional<std::string> joined =
      join_jpeg_strips(as_text({tables, size}), strips, tags.width, tags.height);
  if (!joined) return std::nullopt;
  return Compressed{.coding = Coding::jpeg,
                    .width = int(tags.width),
                    .height = int(tags.height),
                    .channels = tags.samples,
                    .data = std::move(*joined),
                    .luma_chroma = luma_chroma};
}

Page decode_page(TiffFile& file) {
  file.forget_errors();
  const Tags tags(file);
  check_size(tags.width, tags.height);
  const auto compression = file.field<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) {
    unsupported("TIFF compression {} is not supported; convert the file to PNG", compression);
  }
  Page page{tags.plain() ? decode_plain(file, tags) : decode_converted(file, tags),
            dpi_of(file, TIFFTAG_YRESOLUTION), tags.orientation};
  page.is_fax = compression >= COMPRESSION_CCITTRLE && compression <= COMPRESSION_CCITTFAX4;
  page.image.dpi = dpi_of(file, TIFFTAG_XRESOLUTION);
  if (compression == COMPRESSION_JPEG) page.original = original_jpeg(file, tags);
  return page;
}

/// libtiff takes a read that failed for damage, or passes over it. So this checks that the file is
/// unchanged after `read`, however that ends.
template <class Read>
auto watching(const ByteSource& bytes, const Read& read) {
  try {
    auto result = read();
    bytes.require_unchanged();
    return result;
  } catch (const Error&) {
    bytes.require_unchanged();
    throw;
  }
}

class TiffPages : public PageReader::Decoder {
 public:
  explicit TiffPages(const ByteSource& bytes)
      : bytes_(bytes), file_(bytes), count_(int(TIFFNumberOfDirectories(file_.get()))) {}

  std::optional<Page> next(bool /*with_text*/) override {
    if (ended_) return std::nullopt;
    try {
      return watching(bytes_, [this] { return decode_next(); });
    } catch (const Error&) {
      const bool had_ended = std::exchange(ended_, true);
      bytes_.require_unchanged();  // no page follows a change
      ended_ = had_ended;
      throw;
    }
  }

  [[nodiscard]] int count() const override { return count_; }

 private:
  std::optional<Page> decode_next() {
    if (!std::exchange(started_, true)) return decode_page(file_);
    while (TIFFLastDirectory(file_.get()) == 0) {
      file_.forget_errors();
      ended_ = TIFFReadDirectory(file_.get()) == 0;
      if (ended_) file_.report();
      constexpr std::uint32_t not_a_page = FILETYPE_REDUCEDIMAGE | FILETYPE_MASK;
      if ((file_.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & not_a_page) == 0) {
        return decode_page(file_);
      }
      --count_;
    }
    return std::nullopt;
  }

  const ByteSource& bytes_;
  TiffFile file_;
  int count_;
  bool started_ = false;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<PageReader::Decoder> open_tiff(const ByteSource& file) {
  return watching(file, [&] { return std::make_unique<TiffPages>(file); });
}

}  // namespace shoal::image
