#include "lm/models/journal.h"

#include <cerrno>
#include <fstream>

#include "base/error_kinds.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;

/// A line for each file: its size, its checksum and its name.
fs::path journal_in(const fs::path& folder) { return folder / ".shoal-journal"; }

}  // namespace

// It is not flushed to the disk: a line that a power cut loses only leaves a file too many.
void add_to_journal(const fs::path& folder, const StoredFile& file) {
  std::ofstream journal(journal_in(folder), std::ios::app);
  journal << fmt::format("{} {} {}\n", file.bytes, file.crc32, file.name) << std::flush;
  if (!journal) cannot("write", journal_in(folder).string(), errno);
}

std::vector<StoredFile> read_journal(const fs::path& folder) {
  std::vector<StoredFile> files;
  std::ifstream journal(journal_in(folder));
  for (StoredFile file; std::getline((journal >> file.bytes >> file.crc32).ignore(), file.name);) {
    if (file.name.find('/') == std::string::npos) files.push_back(file);
  }
  return files;
}

void remove_journal(const fs::path& folder) {
  std::error_code stays;
  fs::remove(journal_in(folder), stays);
}

}  // namespace shoal::gpt
