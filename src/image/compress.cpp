#include <png.h>

#include <algorithm>
#include <unordered_map>

#include "image/formats.h"

namespace shoal::image {
namespace {

/// A byte for each pixel, which is its grey if there is no palette.
struct Indexed {
  std::vector<std::uint8_t> values;
  std::vector<std::uint8_t> palette;
};

/// Nothing if there are more than 256 colours.
std::optional<Indexed> indexed(const Image& image) {
  Indexed result;
  std::unordered_map<std::uint32_t, std::uint8_t> indices;
  std::uint32_t last = ~0U;
  std::uint8_t index = 0;
  for (std::size_t at = 0; at < image.pixels.size(); at += 3) {
    const std::uint32_t colour = big_endian(image.pixels, at, 3);
    if (colour != last) {
      const auto [entry, is_new] = indices.emplace(colour, indices.size());
      if (indices.size() > 256) return std::nullopt;
      if (is_new) std::copy_n(&image.pixels[at], 3, std::back_inserter(result.palette));
      index = entry->second;
      last = colour;
    }
    result.values.push_back(index);
  }
  const auto is_grey = [](const auto& entry) { return entry.first % 0x010101 == 0; };
  if (std::ranges::all_of(indices, is_grey)) {
    for (std::uint8_t& value : result.values) value = result.palette[std::size_t{3} * value];
    result.palette.clear();
  }
  return result;
}

Compressed as_png(const Image& image, const std::optional<Indexed>& few) {
  png_image png{};
  png.version = PNG_IMAGE_VERSION;
  png.width = image.width;
  png.height = image.height;
  png.colormap_entries = few ? few->palette.size() / 3 : 0;
  png.format = few ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  if (png.colormap_entries > 0) png.format = PNG_FORMAT_RGB_COLORMAP;
  std::size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  const auto file = std::make_unique_for_overwrite<std::uint8_t[]>(size);
  if (png_image_write_to_memory(&png, file.get(), &size, 0,
                                few ? few->values.data() : image.pixels.data(), 0,
                                few ? few->palette.data() : nullptr) == 0) {
    throw std::bad_alloc();
  }
  return png_rows({file.get(), size}).value();
}

Compressed as_fax(const Image& image) {
  const std::size_t stride = (image.width + 7) / 8;
  std::vector<std::uint8_t> rows(stride * image.height);
  const std::uint8_t* pixel = image.pixels.data();
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x, pixel += 3) {
      if (*pixel == 0) rows[y * stride + x / 8] |= 0x80U >> x % 8;
    }
  }
  return {Coding::fax, image.width, image.height,
          1,           1,           encode_fax(rows, image.width, image.height)};
}

}  // namespace

Compressed compress(const Image& image, bool from_fax) {
  std::optional<Indexed> few = indexed(image);
  const bool grey = few && few->palette.empty();
  if (grey && std::ranges::all_of(few->values, [](int level) { return level % 255 == 0; })) {
    Compressed fax = as_fax(image);
    if (from_fax) return fax;
    // Group 4 expands a dithered picture.
    for (std::uint8_t& value : few->values) value /= 255;
    few->palette = {0, 0, 0, 255, 255, 255};
    Compressed rows = as_png(image, few);
    return std::move(rows.data.size() < fax.data.size() ? rows : fax);
  }
  return as_png(image, few);
}

}  // namespace shoal::image
