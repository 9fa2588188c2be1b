// Images to and from arrays.

#include <shoal/ops.h>

#include <algorithm>
#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "image/samples.h"
#include "platform/files.h"

namespace shoal {

Image make_image(std::span<const std::uint8_t> values, std::int64_t width, std::int64_t height,
                 std::int64_t channels) {
  const std::int64_t count = element_count({height, width});
  if (count == 0 || count > ImageReader::max_pixels) {
    fail("an image has from 1 to {} pixels, not {}", ImageReader::max_pixels, count);
  }
  if (channels < 1 || channels > 4)
    fail("an image's last axis holds 1 to 4 channels, not {}", channels);
  if (std::ssize(values) != count * channels) {
    fail("make_image: {} values do not fill {}", values.size(),
         to_string(Shape{height, width, channels}));
  }
  image::Samples<std::uint8_t> samples(static_cast<int>(width), static_cast<int>(height),
                                       static_cast<int>(channels));
  std::ranges::copy(values, samples.values.begin());
  return image::flatten(std::move(samples));
}

Array load_image(const std::filesystem::path& path) {
  const std::optional<Image> page = ImageReader(path).next();
  if (!page) fail("{} has no page", path.string());
  return {page->pixels, {page->height, page->width, 3}};
}

void save_png(const std::filesystem::path& path, const Array& pixels) {
  const Array x = pixels.ndim() == 2 ? expand_dims(pixels, {2}) : pixels;
  if (x.ndim() != 3 || (x.shape(2) != 1 && x.shape(2) != 3) || x.size() == 0 ||
      x.size() / x.shape(2) > ImageReader::max_pixels) {
    fail("save_png: needs [height, width] or [height, width, 1 or 3], of 1 to {} pixels, not {}",
         ImageReader::max_pixels, to_string(pixels.shape()));
  }
  const Array levels = astype(x, DType::f32) * (is_integer(x.dtype()) ? 1 : 255);
  const Array rgb = broadcast_to(astype(round(levels), DType::u8), {x.shape(0), x.shape(1), 3});
  write_file(path, encode_png({static_cast<int>(x.shape(1)), static_cast<int>(x.shape(0)),
                               rgb.to_vector<std::uint8_t>()}));
}

}  // namespace shoal
