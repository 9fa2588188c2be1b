#pragma once

#include <shoal/speech.h>

#include <cstdint>
#include <span>
#include <string>

#include "platform/files.h"

namespace shoal::cli {

/// Writes words and their times as they come.
class TimestampFile {
 public:
  enum class Format : std::uint8_t { json, srt, vtt };

  /// A subtitle has up to `cue_words` words.
  TimestampFile(const std::string& path, Format format, int cue_words);

  /// The words of one chunk. No subtitle spans two.
  void add(std::span<const speech::Word> words);
  void commit();

 private:
  void add_cue(std::span<const speech::Word> words);

  OutputFile file_;
  Format format_;
  std::size_t cue_words_;
  std::int64_t entries_ = 0;
};

}  // namespace shoal::cli
