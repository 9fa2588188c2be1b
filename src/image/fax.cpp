#include <tiffio.h>

#include "base/error.h"
#include "image/formats.h"

namespace shoal::image {

// libtiff encodes only into a file, so this keeps what it writes for a page's one strip.
std::string encode_fax(std::span<std::uint8_t> rows, int width, int height) {
  std::string written;
  const auto write = [](thandle_t file, void* bytes, tmsize_t count) {
    static_cast<std::string*>(file)->append(static_cast<const char*>(bytes), count);
    return count;
  };
  const auto size = [](thandle_t file) { return toff_t{static_cast<std::string*>(file)->size()}; };
  const auto seek = [](thandle_t file, toff_t offset, int whence) {
    return whence == SEEK_END ? toff_t{static_cast<std::string*>(file)->size()} : offset;
  };
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> tiff(
      TIFFClientOpen(
          "fax", "wm", &written, [](thandle_t, void*, tmsize_t) { return tmsize_t{0}; }, write,
          seek, [](thandle_t) { return 0; }, size, nullptr, nullptr),
      TIFFClose);
  if (!tiff) throw std::bad_alloc();
  TIFFSetField(tiff.get(), TIFFTAG_IMAGEWIDTH, width);
  TIFFSetField(tiff.get(), TIFFTAG_IMAGELENGTH, height);
  TIFFSetField(tiff.get(), TIFFTAG_ROWSPERSTRIP, height);
  TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, 1);
  TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE);
  TIFFSetField(tiff.get(), TIFFTAG_COMPRESSION, COMPRESSION_CCITTFAX4);
  const std::size_t header = written.size();
  if (TIFFWriteEncodedStrip(tiff.get(), 0, rows.data(), std::ssize(rows)) < 0) {
    fail("cannot encode a fax of {} x {} pixels", width, height);
  }
  return written.substr(header);
}

}  // namespace shoal::image
