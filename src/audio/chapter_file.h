#pragma once

#include <vector>

#include "audio/writer.h"

namespace shoal::audio {

struct ChapterMark {
  std::string title;
  double start = 0;  ///< in seconds
};

/// Adds chapter marks to encoded audio: Vorbis comments in FLAC and Opus, ID3 frames in MP3, and
/// cue points in WAV. Most go in the header but are known only at the end, so the audio waits in a
/// temporary file.
class ChapterFile {
 public:
  ChapterFile(Format format, int file_rate);

  /// For the `Writer`.
  [[nodiscard]] Sink sink() const;

  /// Writes the finished audio, which lasts `seconds`, with its marks.
  void write(std::span<const ChapterMark> marks, double seconds, OutputFile& file) const;

 private:
  Format format_;
  int rate_;
  File audio_;
};

}  // namespace shoal::audio
