// BMP and GIF, through stb_image.

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "image/bmp_runs.h"
#include "image/formats.h"
#include "image/samples.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_BMP
#define STBI_ONLY_GIF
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

/// `pixels_per_byte` is the most that the format can hold, so a small file cannot claim much
/// memory.
Image decode_with_stb(Bytes file, std::string_view format, std::int64_t pixels_per_byte) {
  const auto check = [format](const Source& source, bool succeeded, std::string_view flaw) {
    if (source.cut_off) fail_cut_off(format);
    if (!succeeded) fail_damaged(format, flaw);
  };
  int width = 0;
  int height = 0;
  int channels = 0;
  Source header{file};
  const int known = stbi_info_from_callbacks(&callbacks, &header, &width, &height, &channels);
  check(header, known != 0, "its header is not valid");
  const std::int64_t rows = std::abs(std::int64_t{height});  // negative when stored top down
  check_size(width, rows);
  if (width * rows / pixels_per_byte > std::ssize(file)) fail_cut_off(format);

  Source source{file};
  const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> pixels(
      stbi_load_from_callbacks(&callbacks, &source, &width, &height, &channels, 0),
      stbi_image_free);
  check(source, pixels != nullptr, "its pixels cannot be decoded");
  Samples<std::uint8_t> samples(width, height, channels);
  std::copy_n(pixels.get(), samples.values.size(), samples.values.data());
  return flatten(std::move(samples));
}

}  // namespace

Page decode_bmp(Bytes file) {
  const BmpHeader header(file);
  if (header.holds_a_file()) {
    unsupported("BMP that holds a JPEG or a PNG is not supported; convert it to PNG");
  }
  Page page{header.has_runs() ? decode_with_stb(expand_runs(file), "BMP", 8)
                              : decode_with_stb(file, "BMP", 8),
            dpi_from_metric(header.rows_per_metre)};
  page.image.dpi = dpi_from_metric(header.columns_per_metre);
  return page;
}

// Of an animation, the first frame. A code of 12 bits stands for at most 4,096 pixels.
Page decode_gif(Bytes file) { return {decode_with_stb(file, "GIF", 4096)}; }

}  // namespace shoal::image
