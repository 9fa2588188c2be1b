#pragma once

#include <shoal/image.h>

#include <optional>
#include <vector>

#include "audio/reader.h"

namespace shoal::audio {

/// Power over time and frequency, averaged over channels. A full-scale sine has power 1.
struct Spectrogram {
  int rate = 0;
  std::int64_t length = 0;  ///< in samples
  std::int64_t window = 0;
  /// Each spans `column_length` samples, and has window / 2 + 1 frequencies, from zero up.
  std::vector<std::vector<float>> columns;
  std::int64_t column_length = 0;

  [[nodiscard]] double seconds() const { return static_cast<double>(length) / rate; }
  /// In decibels. Silence has none.
  [[nodiscard]] std::optional<double> peak_level() const;
};

/// The width of the plot, and so about how many columns are worth keeping.
inline constexpr int plot_width = 1200;

/// Reads all of `reader`, in memory that does not grow with its length. The default window lasts
/// 20 to 40 ms.
Spectrogram measure_spectrogram(Reader& reader, std::optional<std::int64_t> window);

/// With labelled axes, and a colour scale that spans `range` decibels.
Image draw_spectrogram(const Spectrogram& spectrogram, double range);

}  // namespace shoal::audio
