#pragma once

#include <shoal/array.h>

#include "image/resample.h"
#include "ocr/geometry.h"

namespace shoal::ocr {

/// A network's input, as 8-bit RGB: a quarter of the bytes to upload. It starts mid grey, which is
/// the padding that the networks were trained with.
class PixelBatch {
 public:
  PixelBatch(int count, int width, int height)
      : count_(count),
        width_(width),
        height_(height),
        pixels_(std::make_shared<std::vector<std::uint8_t>>(count * image_bytes(), 128)) {}

  [[nodiscard]] image::PixelRows canvas(std::int64_t index) {
    return {pixels_->data() + index * image_bytes(), width_, height_, std::size_t{3} * width_};
  }

  /// Straightens the text in `box` into the first `width` columns of one image.
  void crop(std::int64_t index, const Image& source, const Box& box, int width) {
    const Point origin = box.corners()[0];
    const Point right = box.along * (box.length / float(width));
    const Point down = box.down() * (box.height / float(height_));
    image::PixelRows target = canvas(index);
    target.width = width;
    image::warp(source, {origin.x, right.x, down.x, origin.y, right.y, down.y}, target);
  }

  /// Shares the pixels, which must not change afterwards.
  [[nodiscard]] Array array() const {
    return Array::wrap({pixels_, pixels_->data()}, {count_, height_, width_, 3}, DType::u8);
  }

 private:
  [[nodiscard]] std::size_t image_bytes() const { return std::size_t{3} * width_ * height_; }

  int count_;
  int width_;
  int height_;
  std::shared_ptr<std::vector<std::uint8_t>> pixels_;
};

/// WebGPU's default limit on one array. Work is cut to fit it on every device, which bounds memory,
/// and gives the same text everywhere.
constexpr std::int64_t array_byte_limit = std::int64_t{128} << 20;

inline int round_up(int value, int step) { return (value + step - 1) / step * step; }

}  // namespace shoal::ocr
