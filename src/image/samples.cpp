#include "image/samples.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <queue>

namespace shoal::image {
namespace {

/// The darkest and lightest colour values, leaving out a sensor's few dead and hot pixels.
template <class T>
std::pair<double, double> used_range(const Samples<T>& deep) {
  const std::size_t outliers = std::min<std::size_t>(deep.values.size() / 50'000, 1000);
  std::priority_queue<T> darkest;
  std::priority_queue<T, std::vector<T>, std::greater<>> lightest;
  const auto offer = [outliers](auto& extremes, T value, auto beyond) {
    if (extremes.size() > outliers) {
      if (!beyond(value, extremes.top())) return;
      extremes.pop();
    }
    extremes.push(value);
  };
  for (std::size_t pixel = 0; pixel < deep.values.size(); pixel += deep.channels) {
    for (int c = 0; c < deep.colours(); ++c) {
      const T value = deep.values[pixel + c];
      if (!std::isfinite(static_cast<double>(value))) continue;
      offer(darkest, value, std::less<>());
      offer(lightest, value, std::greater<>());
    }
  }
  if (darkest.empty()) return {0, 0};
  if (darkest.top() < lightest.top()) return {darkest.top(), lightest.top()};
  // The outliers are all there is to see.
  while (darkest.size() > 1) darkest.pop();
  while (lightest.size() > 1) lightest.pop();
  return {darkest.top(), lightest.top()};
}

/// NaN gives 0.
std::uint8_t to_byte(double value) {
  return value > 0 ? static_cast<std::uint8_t>(std::min(value + 0.5, 255.0)) : 0;
}

/// The grey that sets off the shapes' outlines, which are where alpha changes.
int background_for(const Samples<std::uint8_t>& samples, Alpha kind) {
  const int step = samples.channels;
  std::int64_t light = 0;
  std::int64_t dark = 0;
  for (std::size_t at = step; at < samples.values.size(); at += step) {
    const std::uint8_t* right = &samples.values[at];
    const std::uint8_t* left = right - step;
    const int change = right[step - 1] - left[step - 1];
    if (change == 0) continue;
    const std::uint8_t* inner = change > 0 ? right : left;
    const int grey = step == 2 ? inner[0] : (2 * inner[0] + 5 * inner[1] + inner[2]) / 8;
    const int white = kind == Alpha::premultiplied ? inner[step - 1] : 255;
    (2 * grey > white ? light : dark) += std::abs(change);
  }
  constexpr int negligible = 20;  // one part in this many
  if (light * negligible <= dark) return 255;
  return dark * negligible <= light ? 0 : 128;
}

}  // namespace

template <class T>
Samples<std::uint8_t> to_8_bits(const Samples<T>& deep) {
  const double full = std::is_integral_v<T> ? double(std::numeric_limits<T>::max()) : 1.0;
  auto [low, high] = used_range(deep);
  if (low == high) std::tie(low, high) = std::pair(0.0, full);
  const double gain = 255 / (high - low);

  Samples<std::uint8_t> result(deep.width, deep.height, deep.channels);
  for (std::size_t pixel = 0; pixel < deep.values.size(); pixel += deep.channels) {
    for (int c = 0; c < deep.channels; ++c) {
      const double value = deep.values[pixel + c];
      result.values[pixel + c] =
          to_byte(c < deep.colours() ? (value - low) * gain : value * 255 / full);
    }
  }
  return result;
}

template Samples<std::uint8_t> to_8_bits(const Samples<std::uint16_t>&);
template Samples<std::uint8_t> to_8_bits(const Samples<std::int16_t>&);
template Samples<std::uint8_t> to_8_bits(const Samples<std::uint32_t>&);
template Samples<std::uint8_t> to_8_bits(const Samples<std::int32_t>&);
template Samples<std::uint8_t> to_8_bits(const Samples<float>&);

Image flatten(Samples<std::uint8_t> samples, Alpha alpha) {
  Image image{samples.width, samples.height, {}};
  if (samples.channels == 3) {
    image.pixels = std::move(samples.values);
    return image;
  }
  image.pixels.resize(std::size_t(image.width) * image.height * 3);
  std::uint8_t* out = image.pixels.data();
  if (!samples.has_alpha()) {
    for (const std::uint8_t grey : samples.values) out = std::fill_n(out, 3, grey);
    return image;
  }
  const int background = background_for(samples, alpha);
  const std::size_t step = samples.channels;
  for (std::size_t at = 0; at < samples.values.size(); at += step) {
    const std::uint8_t* in = &samples.values[at];
    const int opacity = in[step - 1];
    const int weight = alpha == Alpha::premultiplied ? 255 : opacity;
    for (int c = 0; c < 3; ++c) {
      const int mixed = in[step == 2 ? 0 : c] * weight + background * (255 - opacity);
      *out++ = static_cast<std::uint8_t>(std::min((mixed + 127) / 255, 255));
    }
  }
  return image;
}

}  // namespace shoal::image
