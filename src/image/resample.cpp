#include "image/resample.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "runtime/parallel.h"

namespace shoal::image {
namespace {

/// For each position along an axis of the result, `count` weights of consecutive source positions.
struct Filter {
  Filter(int from, int to) {
    const double step = double(from) / to;
    const double radius = std::max(step, 1.0);
    count = std::min(static_cast<int>(std::ceil(2 * radius)), from);
    for (int i = 0; i < to; ++i) {
      const double centre = (i + 0.5) * step - 0.5;
      first.push_back(std::clamp(int(std::floor(centre - radius)) + 1, 0, from - count));
      const auto triangle = [&](int k) {
        return std::max(0.0, radius - std::abs(first.back() + k - centre));
      };
      double total = 0;
      for (int k = 0; k < count; ++k) total += triangle(k);
      for (int k = 0; k < count; ++k) weights.push_back(static_cast<float>(triangle(k) / total));
    }
  }

  int count;
  std::vector<int> first;
  std::vector<float> weights;
};

void add_row(const std::uint8_t* in, float weight, std::span<float> sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += weight * float(in[i]);
}

void filter_row(const float* row, const Filter& filter, std::uint8_t* out) {
  const float* weight = filter.weights.data();
  const int count = filter.count;
  for (const int first : filter.first) {
    const float* in = row + std::size_t{3} * first;
    std::array<float, 4> sum{0.5F, 0.5F, 0.5F, 0.5F};
    for (int k = 0; k < count; ++k, in += 3, ++weight) {
      for (int c = 0; c < 4; ++c) sum[c] += *weight * in[c];
    }
    for (int c = 0; c < 3; ++c) *out++ = static_cast<std::uint8_t>(sum[c]);
  }
}

// A pixel's three channels in 21-bit fields of one word, so that one multiplication weighs all.
using Packed = std::uint64_t;
constexpr int field_bits = 21;
constexpr int fraction_bits = 6;

Packed pack(const std::uint8_t* pixel) {
  return Packed{pixel[0]} | Packed{pixel[1]} << field_bits | Packed{pixel[2]} << 2 * field_bits;
}

/// Interpolates at pixel indices with 32 fractional bits. Fields come out scaled by 2^12.
Packed sample(const Image& source, std::int64_t x, std::int64_t y) {
  constexpr int shift = 32 - fraction_bits;
  constexpr Packed one = 1 << fraction_bits;
  x = std::clamp<std::int64_t>(x >> shift, 0, std::int64_t{source.width - 1} << fraction_bits);
  y = std::clamp<std::int64_t>(y >> shift, 0, std::int64_t{source.height - 1} << fraction_bits);
  const Packed right = x & (one - 1);
  const Packed below = y & (one - 1);
  const std::size_t row = std::size_t{3} * source.width;
  const std::uint8_t* upper = &source.pixels[(y >> fraction_bits) * row + (x >> fraction_bits) * 3];
  const std::uint8_t* lower = below != 0 ? upper + row : upper;
  const int next = right != 0 ? 3 : 0;
  return (pack(upper) * (one - right) + pack(upper + next) * right) * (one - below) +
         (pack(lower) * (one - right) + pack(lower + next) * right) * below;
}

}  // namespace

Image resize(const Image& source, int width, int height) {
  const Filter across(source.width, width);
  const Filter down(source.height, height);
  Image result{width, height, std::vector<std::uint8_t>(std::size_t(width) * height * 3)};
  const std::size_t length = std::size_t{3} * source.width;
  parallel_ranges(height, 16, [&](std::int64_t top, std::int64_t bottom) {
    std::vector<float> row(length + 1);  // a spare, since pixels are read four floats at a time
    for (std::int64_t y = top; y < bottom; ++y) {
      std::ranges::fill(row, 0.0F);
      for (int k = 0; k < down.count; ++k) {
        add_row(&source.pixels[(down.first[y] + k) * length], down.weights[y * down.count + k],
                {row.data(), length});
      }
      filter_row(row.data(), across, &result.pixels[y * width * 3]);
    }
  });
  return result;
}

void warp(const Image& source, const Affine& map, const PixelRows& canvas) {
  // A shrinking map averages a grid of samples for each pixel.
  const auto samples_for = [](double dx, double dy) {
    return std::clamp(static_cast<int>(std::lround(std::hypot(dx, dy))), 1, 8);
  };
  const int across = samples_for(map.x_per_u, map.y_per_u);
  const int down = samples_for(map.x_per_v, map.y_per_v);
  const float scale = 1.0F / float(across * down << 2 * fraction_bits);
  const auto fixed = [](double value) { return std::llround(std::ldexp(value, 32)); };
  const std::int64_t dx = fixed(map.x_per_u / across);
  const std::int64_t dy = fixed(map.y_per_u / across);
  constexpr double to_index = 0.5 - 0.5 / (1 << fraction_bits);  // and rounds the fraction

  std::vector<std::int32_t> sums(std::size_t{3} * canvas.width);
  for (int row = 0; row < canvas.height; ++row) {
    std::ranges::fill(sums, 0);
    for (int j = 0; j < down; ++j) {
      const double u = 0.5 / across;
      const double v = row + (j + 0.5) / down;
      std::int64_t x = fixed(map.x + u * map.x_per_u + v * map.x_per_v - to_index);
      std::int64_t y = fixed(map.y + u * map.y_per_u + v * map.y_per_v - to_index);
      for (std::size_t at = 0; at < sums.size(); at += 3) {
        for (int i = 0; i < across; ++i, x += dx, y += dy) {
          const Packed value = sample(source, x, y);
          for (int c = 0; c < 3; ++c) {
            sums[at + c] += std::int32_t(value >> c * field_bits & ((1 << field_bits) - 1));
          }
        }
      }
    }
    std::ranges::transform(sums, canvas.pixels + row * canvas.stride, [scale](std::int32_t sum) {
      return static_cast<std::uint8_t>(0.5F + float(sum) * scale);  // NOLINT: never negative
    });
  }
}

}  // namespace shoal::image
