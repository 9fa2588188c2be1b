#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "image/formats.h"
#include "image/samples.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_image.h>

namespace shoal::image {
namespace {

/// stb reads zeros past the end of a file and says nothing, so it reads through this.
struct Source {
  Bytes rest;
  bool cut_off = false;

  Bytes take(int count) {
    const Bytes taken = rest.first(std::min<std::size_t>(std::max(count, 0), rest.size()));
    rest = rest.subspan(taken.size());
    return taken;
  }
};

constexpr stbi_io_callbacks callbacks{
    .read =
        [](void* user, char* out, int count) {
          auto& source = *static_cast<Source*>(user);
          const Bytes taken = source.take(count);
          source.cut_off |= taken.empty();
          std::memcpy(out, taken.data(), taken.size());
          return static_cast<int>(taken.size());
        },
    .skip = [](void* user, int count) { static_cast<Source*>(user)->take(count); },
    .eof = [](void* user) { return static_cast<int>(static_cast<Source*>(user)->rest.empty()); },
};

void check(const Source& source, bool succeeded, Bytes file) {
  if (source.cut_off) fail_cut_off("BMP");
  if (succeeded) return;
  constexpr std::size_t compression_at = 30;  // 1 and 2 are run lengths, 4 JPEG and 5 PNG
  const int compression = file.size() > compression_at ? file[compression_at] : 0;
  if (compression == 1 || compression == 2 || compression == 4 || compression == 5) {
    unsupported("compressed BMP is not supported; convert it to PNG");
  }
  fail_damaged("BMP", "its header is not valid");
}

/// The oldest header, of 12 bytes, has no resolution.
double dpi_of(Bytes file) {
  constexpr std::size_t header_size_at = 14;
  constexpr std::size_t resolution_at = 38;
  if (file.size() < resolution_at + 4 || file[header_size_at] == 12) return 0;
  double per_metre = 0;
  for (std::size_t i = 4; i-- > 0;) per_metre = per_metre * 256 + file[resolution_at + i];
  return dpi_from_metric(per_metre);
}

}  // namespace

Image decode_bmp(Bytes file) {
  int width = 0;
  int height = 0;
  int channels = 0;
  Source header{file};
  const int known = stbi_info_from_callbacks(&callbacks, &header, &width, &height, &channels);
  check(header, known != 0, file);
  const std::int64_t rows = std::abs(std::int64_t{height});  // negative when stored top down
  check_size(width, rows);
  if (width * rows / 8 > std::ssize(file)) fail_cut_off("BMP");

  Source source{file};
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 0),
      stbi_image_free);
  check(source, pixels != nullptr, file);
  Samples<std::uint8_t> samples(width, height, channels);
  std::copy_n(pixels.get(), samples.values.size(), samples.values.data());
  Image image = flatten(std::move(samples));
  image.dpi = dpi_of(file);
  return image;
}

}  // namespace shoal::image
