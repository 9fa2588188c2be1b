#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/os.h"

namespace shoal {

/// The most that an input which is held whole may take: half of the usable memory.
std::int64_t most_held_bytes();

/// A limit on size as a message gives it: "64 MiB".
std::string describe_limit(std::int64_t bytes);

/// All of a file or a pipe. A file past `most_bytes` is refused unread, and a pipe once it passes.
std::string read_file(const std::filesystem::path& path,
                      std::int64_t most_bytes = most_held_bytes());

/// A file that appears whole, on `commit`, or not at all. Until then an earlier file stays as it
/// was. A symbolic link is written through. Devices, pipes, open descriptors such as /dev/stdout,
/// and "-" (standard output) get the bytes as they come.
///
/// Make it before a long job, so that a path that cannot be written fails at once.
class OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);
  ~OutputFile();
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// Whether bytes leave as they are written, so that `seek` cannot go back to them.
  [[nodiscard]] bool is_stream() const { return draft_.empty(); }
  void seek(std::int64_t offset);

  void commit();

 private:
  void open_draft();
  [[noreturn]] void fail_with(int number) const;

  std::filesystem::path path_;    // as the user named it
  std::filesystem::path target_;  // with links followed
  std::filesystem::path draft_;   // empty when writing in place, and once committed
  std::optional<RemovedOnInterrupt> draft_guard_;
  File file_;
};

/// Writes `contents` through an `OutputFile`.
void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace shoal
