#pragma once

#include <shoal/speech.h>

#include "platform/os.h"

namespace shoal::cli {

/// Keeps the chunks of a long text in a file beside the output, so that a run that is interrupted
/// can go on. An encoder's state cannot be saved, so the next run encodes them again.
class SpeechJournal {
 public:
  /// `fingerprint` stands for all that decides the sound. Each has its own file.
  SpeechJournal(std::filesystem::path output, std::uint64_t fingerprint);
  /// A file with no chunks is removed.
  ~SpeechJournal();
  SpeechJournal(const SpeechJournal&) = delete;
  SpeechJournal& operator=(const SpeechJournal&) = delete;

  /// Gives the chunks of earlier runs, and drops one that was cut off. Call it before `add`.
  void replay(const std::function<void(const speech::Chunk&)>& take);
  void add(const speech::Chunk& chunk);

  /// Once the output is whole. Those of other settings go too.
  void remove() const;

 private:
  std::filesystem::path output_;
  std::filesystem::path path_;
  FileLock lock_;
  File file_;
};

}  // namespace shoal::cli
