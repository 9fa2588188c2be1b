#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/export.h"
#include "platform/draft_file.h"
#include "platform/os.h"

namespace shoal {

/// The most that an input which is held whole may take: half of the usable memory.
SHOAL_PRIVATE_API std::int64_t most_held_bytes();

/// A limit on size as a message gives it: "64 MiB".
std::string describe_limit(std::int64_t bytes);

/// All of a file or a pipe. A file past `most_bytes` is refused unread, and a pipe once it passes.
/// A file that changes meanwhile is refused too.
SHOAL_PRIVATE_API std::string read_file(const std::filesystem::path& path,
                                        std::int64_t most_bytes = most_held_bytes());

/// ASCII letters only.
SHOAL_PRIVATE_API std::string lower_case(std::string text);

/// In lower case, with its dot: ".npy" for OUT.NPY.
SHOAL_PRIVATE_API std::string extension_of(const std::filesystem::path& path);

/// `path` or, if that is absent, a file beside it whose name differs only in letter case.
std::filesystem::path in_any_case(const std::filesystem::path& path);

/// A file that appears whole, on `commit`, or not at all. Until then an earlier file stays as it
/// was. A symbolic link is written through. Devices, pipes, open descriptors such as /dev/stdout,
/// and "-" (standard output) get the bytes as they come.
///
/// Make it before a long job, so that a path that cannot be written fails at once.
class SHOAL_PRIVATE_API OutputFile {
 public:
  explicit OutputFile(std::filesystem::path path);

  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }

  /// Whether bytes leave as they are written, so that `seek` cannot go back to them.
  [[nodiscard]] bool is_stream() const { return !draft_; }
  void seek(std::int64_t offset);

  void commit();

 private:
  [[nodiscard]] std::FILE* stream() const { return draft_ ? draft_->get() : file_.get(); }
  [[noreturn]] void fail_with(int number) const;

  std::filesystem::path path_;  // as the user named it
  std::optional<DraftFile> draft_;
  File file_;  // when writing in place
};

/// Writes `contents` through an `OutputFile`.
SHOAL_PRIVATE_API void write_file(const std::filesystem::path& path, std::string_view contents);

}  // namespace shoal
