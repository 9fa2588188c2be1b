#include "audio/spectrogram.h"

#include <shoal/fft.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "base/shape.h"

namespace shoal::audio {
namespace {

/// How many values are transformed at once.
constexpr std::int64_t batch_values = 1 << 19;

/// Averages frames into columns. When there are too many, neighbours merge, so that the length need
/// not be known beforehand.
class Columns {
 public:
  void add(std::span<const float> frame) {
    if (frames_ % frames_per_column_ == 0) {
      if (std::ssize(sums_) == 2 * plot_width) merge_neighbours();
      sums_.emplace_back(frame.size());
    }
    add_to(sums_.back(), frame);
    ++frames_;
  }

  [[nodiscard]] std::int64_t frames() const { return frames_; }
  [[nodiscard]] std::int64_t frames_per_column() const { return frames_per_column_; }

  std::vector<std::vector<float>> means() && {
    std::int64_t left = frames_;
    for (std::vector<float>& column : sums_) {
      for (float& power : column) power /= static_cast<float>(std::min(left, frames_per_column_));
      left -= frames_per_column_;
    }
    return std::move(sums_);
  }

 private:
  static void add_to(std::vector<float>& sum, std::span<const float> more) {
    std::ranges::transform(sum, more, sum.begin(), std::plus());
  }

  void merge_neighbours() {
    for (int i = 0; i < plot_width; ++i) {
      add_to(sums_[2 * i], sums_[2 * i + 1]);
      std::swap(sums_[i], sums_[2 * i]);
    }
    sums_.resize(plot_width);
    frames_per_column_ *= 2;
  }

  std::vector<std::vector<float>> sums_;
  std::int64_t frames_ = 0;
  std::int64_t frames_per_column_ = 1;
};

std::int64_t default_window(const Reader& reader) {
  const std::int64_t wanted = std::min<std::int64_t>(reader.rate() / 25, reader.claimed_length());
  return std::bit_floor<std::uint64_t>(std::clamp<std::int64_t>(wanted, 16, 16384));
}

/// From [samples, channels] to [frames, frequencies]. Channels are mixed as powers, so that those
/// in opposite phase do not cancel.
Array power_of(const Array& samples, const Array& window, std::int64_t hop) {
  const Array spectra = fft::stft(transpose(samples), window, {.hop = hop, .center = false});
  const Array rows = swapaxes(spectra, 1, 2);
  return mean(square(real(rows)) + square(imag(rows)), Axes{0});
}

}  // namespace

std::optional<double> Spectrogram::peak_level() const {
  float peak = 0;
  for (const std::vector<float>& column : columns) peak = std::max(peak, std::ranges::max(column));
  return peak > 0 ? std::optional(10 * std::log10(double{peak})) : std::nullopt;
}

Spectrogram measure_spectrogram(Reader& reader, std::optional<std::int64_t> window) {
  const std::int64_t n = window.value_or(default_window(reader));
  const std::int64_t hop = std::clamp<std::int64_t>(reader.claimed_length() / plot_width, 1, n / 2);
  const std::int64_t channels = reader.channels();
  const std::int64_t batch = ceil_div(batch_values, n * channels);
  // A Hann window sums to n / 2, and half of a sine lies at the negative frequency.
  const Array weights = fft::hann(n) * (4.0 / static_cast<double>(n));

  Columns columns;
  std::int64_t length = 0;
  // The first frame is centred on the first sample, and zeros lie beyond both ends.
  std::vector<float> samples(n / 2 * channels);
  while (true) {
    const std::size_t kept = samples.size();
    samples.resize(((batch - 1) * hop + n) * channels);
    length += reader.read(std::span(samples).subspan(kept));
    const std::int64_t frames = std::min(batch, ceil_div(length, hop) - columns.frames());
    if (frames == 0) break;
    const Array block(samples, {std::ssize(samples) / channels, channels});
    const Array power = power_of(slice(block, 0, 0, (frames - 1) * hop + n), weights, hop);
    const std::span<const float> values = power.values<float>();
    for (std::int64_t frame = 0; frame < frames; ++frame) {
      columns.add(values.subspan(frame * power.shape(1), power.shape(1)));
    }
    samples.erase(samples.begin(), samples.begin() + frames * hop * channels);
  }
  if (length == 0) fail("{}: the audio has no samples", reader.path().string());

  const std::int64_t column_length = hop * columns.frames_per_column();
  Spectrogram result{reader.rate(), length, n, std::move(columns).means(), column_length};
  if (!std::isfinite(result.peak_level().value_or(0))) {
    fail("{}: the audio is damaged: its samples lie far past full scale", reader.path().string());
  }
  return result;
}

}  // namespace shoal::audio
