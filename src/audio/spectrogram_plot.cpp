// A spectrogram as a picture: time to the right, frequency upwards, and a colour scale beside it.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "audio/spectrogram.h"
#include "plot/canvas.h"
#include "plot/ticks.h"

namespace shoal::audio {
namespace {

using image::Canvas;
using image::Colour;
using image::ticks;
using Align = Canvas::Align;

constexpr int plot_height = 512;
constexpr int left = 80;
constexpr int top = 48;
constexpr int bottom = top + plot_height;
constexpr int scale_left = left + plot_width + 32;
constexpr int scale_width = 24;
constexpr int tick_length = 6;
constexpr Colour ink = {0, 0, 0};
constexpr Colour paper = {255, 255, 255};

/// For 0 to 1. Lightness rises all the way, so the picture also reads in grey.
Colour colour_of(double share) {
  constexpr auto stops = std::to_array<Colour>(
      {{0, 0, 0}, {40, 16, 96}, {128, 32, 120}, {208, 64, 72}, {250, 150, 30}, {255, 250, 190}});
  const double place = std::clamp(share, 0.0, 1.0) * (stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(place), stops.size() - 2);
  Colour colour{};
  for (std::size_t i = 0; i < colour.size(); ++i) {
    colour[i] = std::lround(std::lerp(stops[stop][i], stops[stop + 1][i], place - stop));
  }
  return colour;
}

/// The mean of the columns under pixel `x`.
std::vector<float> spectrum_at(const Spectrogram& spectrogram, int x) {
  const auto column_at = [&](int edge) {
    return spectrogram.length * edge / (plot_width * spectrogram.column_length);
  };
  const std::int64_t first = column_at(x);
  const std::int64_t end =
      x + 1 == plot_width ? std::ssize(spectrogram.columns) : std::max(column_at(x + 1), first + 1);
  std::vector<float> spectrum(spectrogram.columns[first].size());
  for (std::int64_t column = first; column < end; ++column) {
    for (std::size_t k = 0; k < spectrum.size(); ++k) {
      spectrum[k] += spectrogram.columns[column][k] / static_cast<float>(end - first);
    }
  }
  return spectrum;
}

void draw_levels(Canvas& canvas, const Spectrogram& spectrogram, double lowest, double range) {
  // The frequency nearest to the lower edge of a row of pixels.
  const auto bin_at = [&](int edge) {
    return std::min((spectrogram.window * edge / plot_height + 1) / 2, spectrogram.window / 2);
  };
  for (int x = 0; x < plot_width; ++x) {
    const std::vector<float> spectrum = spectrum_at(spectrogram, x);
    for (int y = 0; y < plot_height; ++y) {
      // The strongest, so that a tone keeps its level when several frequencies share a pixel.
      const std::int64_t end =
          y + 1 == plot_height ? std::ssize(spectrum) : std::max(bin_at(y + 1), bin_at(y) + 1);
      const float power = *std::max_element(spectrum.begin() + bin_at(y), spectrum.begin() + end);
      canvas.fill(left + x, bottom - 1 - y, 1, 1,
                  colour_of((10 * std::log10(power) - lowest) / range));
    }
  }
}

void draw_time_axis(Canvas& canvas, double seconds) {
  const auto [unit, per_second] = seconds < 1     ? std::pair("ms", 1000.0)
                                  : seconds < 600 ? std::pair("s", 1.0)
                                                  : std::pair("min", 1.0 / 60);
  for (const auto& [offset, label] : ticks(0, seconds * per_second, plot_width)) {
    canvas.fill(left + offset, bottom, 1, tick_length, ink);
    canvas.write(left + offset, bottom + 20, label, Align::centre, ink);
  }
  canvas.write(left + plot_width / 2, bottom + 48, fmt::format("Time ({})", unit), Align::centre,
               ink);
}

void draw_frequency_axis(Canvas& canvas, int rate) {
  const auto [unit, hertz] = rate < 4000 ? std::pair("Hz", 1) : std::pair("kHz", 1000);
  for (const auto& [offset, label] : ticks(0, rate / 2.0 / hertz, plot_height)) {
    canvas.fill(left - tick_length, bottom - 1 - offset, tick_length, 1, ink);
    canvas.write(left - 2 * tick_length, bottom - 1 - offset, label, Align::right, ink);
  }
  canvas.write(16, top - 26, fmt::format("Frequency ({})", unit), Align::left, ink);
}

void draw_scale(Canvas& canvas, double lowest, double range) {
  for (int y = 0; y < plot_height; ++y) {
    canvas.fill(scale_left, bottom - 1 - y, scale_width, 1, colour_of(y / (plot_height - 1.0)));
  }
  const int right = scale_left + scale_width;
  for (const auto& [offset, label] : ticks(lowest, lowest + range, plot_height)) {
    canvas.fill(right, bottom - 1 - offset, tick_length, 1, ink);
    canvas.write(right + 2 * tick_length, bottom - 1 - offset, label, Align::left, ink);
  }
  canvas.write(scale_left, top - 26, "dBFS", Align::left, ink);
}

}  // namespace

Image draw_spectrogram(const Spectrogram& spectrogram, double range) {
  const double highest = 10 * std::ceil(std::round(spectrogram.peak_level().value_or(0)) / 10);
  Canvas canvas(scale_left + scale_width + 72, bottom + 72, paper);
  draw_levels(canvas, spectrogram, highest - range, range);
  draw_time_axis(canvas, spectrogram.seconds());
  draw_frequency_axis(canvas, spectrogram.rate);
  draw_scale(canvas, highest - range, range);
  return std::move(canvas).finish();
}

}  // namespace shoal::audio
