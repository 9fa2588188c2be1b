#pragma once

#include <sndfile.h>

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

#include "platform/byte_source.h"

namespace shoal::audio {

/// Decodes a sound file piece by piece. Lengths count instants, each with a value for every
/// channel.
class Reader {
 public:
  /// "-" is standard input.
  explicit Reader(std::filesystem::path path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] int rate() const { return rate_; }
  [[nodiscard]] int channels() const { return channels_; }
  /// What the header says. A stream may claim far more than it has.
  [[nodiscard]] std::int64_t claimed_length() const { return claimed_length_; }

  /// Fills `values` with interleaved channels, where full scale is 1, and returns the length read.
  /// That is less only at the end.
  std::int64_t read(std::span<float> values);

 private:
  std::filesystem::path path_;
  std::optional<ByteSource> watched_;
  std::unique_ptr<SNDFILE, decltype(&sf_close)> file_{nullptr, sf_close};
  int rate_;
  int channels_;
  std::int64_t claimed_length_;
};

}  // namespace shoal::audio
