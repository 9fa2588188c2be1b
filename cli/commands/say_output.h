#pragma once

#include "audio/chapter_file.h"
#include "commands/say_timestamps.h"
#include "file_guard.h"
#include "speech/documents/book.h"

namespace shoal::cli {

/// Writes speech to one file, with a mark for each chapter, or to a file for each.
class SpeechOutput {
 public:
  struct Settings {
    std::string audio;
    audio::Format format;
    int file_rate = 0;  ///< 0 for the model's
    std::string timestamps;
    TimestampFile::Settings cues;
    std::vector<speech::Chapter> chapters;
    bool splits_chapters = false;
  };

  /// Fails at once for a file that cannot be written.
  SpeechOutput(Settings settings, const FileGuard& guard);

  /// Whether the audio leaves as it is made.
  [[nodiscard]] bool is_stream() const { return part_->file.is_stream(); }
  /// Call it before the first chunk. Returns the rate of the files.
  int set_rate(int model_rate);

  void add(const speech::Chunk& chunk);
  void finish();

  [[nodiscard]] double seconds() const { return static_cast<double>(samples_) / rate_; }
  [[nodiscard]] int chapter_count() const { return static_cast<int>(marks_.size()); }

 private:
  struct Part {
    explicit Part(const std::string& path) : file(path) {}

    OutputFile file;
    std::optional<TimestampFile> timestamps;
    std::optional<audio::ChapterFile> marked;
    std::optional<audio::Writer> writer;
    double start = 0;
  };

  [[nodiscard]] std::string path_for(const std::string& path, std::size_t chapter) const;
  void open_part(std::size_t chapter);

  Settings settings_;
  int rate_ = 1;
  std::int64_t samples_ = 0;
  std::size_t chapters_begun_ = 0;
  std::vector<audio::ChapterMark> marks_;
  std::optional<Part> part_;
};

}  // namespace shoal::cli
