#pragma once

#include <sndfile.h>

#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "audio/resampler.h"
#include "platform/files.h"

namespace shoal::audio {

/// WAV, FLAC and raw PCM have 16 bits. Raw PCM is little-endian.
enum class Format : std::uint8_t { wav, flac, opus, mp3, pcm };

/// `rate` if the format allows it, else the next higher rate that it does, or its highest.
int allowed_rate(Format format, int rate);

/// Where encoded bytes go.
struct Sink {
  std::function<void(std::string_view)> append;
  /// Replaces earlier bytes, from an offset. A stream cannot, and leaves it null.
  std::function<void(std::int64_t, std::string_view)> overwrite = nullptr;
};

Sink sink_of(OutputFile& file);

/// Encodes one channel as it comes. In a stream, the header says that the length is unknown.
class Writer {
 public:
  /// Samples come at `rate`, and are stored at `file_rate`.
  Writer(Sink sink, Format format, int rate, int file_rate);
  ~Writer();
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;

  /// Full scale is 1, and what goes beyond it is clipped.
  void write(std::span<const float> samples);

  /// Completes the file, but does not commit it.
  void finish();

 private:
  [[nodiscard]] bool is_stream() const { return !sink_.overwrite; }
  void encode(std::span<const float> samples, bool last);
  void open_encoder();
  void put(std::string_view bytes);
  void rethrow() const;

  Sink sink_;
  Format format_;
  int rate_;
  std::optional<Resampler> resampler_;
  std::int64_t position_ = 0;  // in the encoder's output
  std::int64_t length_ = 0;
  std::exception_ptr failure_;  // it cannot pass through libsndfile
  bool abandoned_ = false;
  SNDFILE* encoder_ = nullptr;
};

}  // namespace shoal::audio
