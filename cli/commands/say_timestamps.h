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

  struct Settings {
    Format format = Format::json;
    int cue_words = 1;        ///< the most in a subtitle
    bool has_offsets = true;  ///< not for a text that was taken out of a document
  };

  TimestampFile(const std::string& path, Settings settings);

  /// The words of one chunk. No subtitle spans two.
  void add(std::span<const speech::Word> words);
  void commit();

 private:
  void add_cue(std::span<const speech::Word> words);

  OutputFile file_;
  Format format_;
  std::size_t cue_words_;
  bool has_offsets_;
  std::int64_t entries_ = 0;
};

}  // namespace shoal::cli
