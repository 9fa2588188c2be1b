#pragma once

// Reading a file that another program may rewrite or cut short meanwhile. A mapping would then give
// the new bytes, or SIGBUS.

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "base/export.h"
#include "platform/os.h"

namespace shoal {

/// Bytes to read at any offset, from a regular file or from memory. A read gives what the file held
/// when it was opened, or throws. Renaming, deleting or replacing the file is no change to it.
/// Threads may share the const methods.
class SHOAL_PRIVATE_API ByteSource {
 public:
  /// Up to this size, `keep` costs a few milliseconds, and little beside a process's other memory.
  static constexpr std::uint64_t cheap_to_keep = std::uint64_t{16} << 20U;

  explicit ByteSource(const std::filesystem::path& path);
  /// Without an `owner`, the bytes must outlive this.
  explicit ByteSource(std::span<const std::byte> bytes, std::shared_ptr<const void> owner = {});

  /// To check on a file that is read by other means. Nothing for a pipe, or if it cannot be opened.
  static std::optional<ByteSource> watch(const std::filesystem::path& path);

  [[nodiscard]] std::uint64_t size() const { return size_; }
  /// The range must lie within `size()`.
  void read(std::uint64_t offset, std::span<std::byte> out) const;
  /// Up to `count` bytes.
  [[nodiscard]] std::string read(std::uint64_t offset, std::uint64_t count) const;
  /// Gives all the bytes in order, a piece at a time.
  void read_all(const std::function<void(std::span<const std::byte>)>& take) const;

  void require_unchanged() const;

  /// Copies the file into memory, after which no change to it matters.
  std::span<const std::byte> keep();
  /// Frees the descriptor. Each read then opens the file by name, and so needs it to stay there.
  void close() { file_.reset(); }

 private:
  friend class MappedFile;

  /// What the system says of a file. Times are in nanoseconds.
  struct Status {
    std::pair<std::uint64_t, std::uint64_t> identity;
    std::uint64_t size = 0;
    std::int64_t modified = 0;
    std::int64_t changed = 0;
    std::array<std::uint64_t, 4> attributes = {};  ///< links, mode, owner and group
  };

  [[nodiscard]] Status status_of(std::FILE* file) const;
  void require_unchanged(std::FILE* file) const;
  [[nodiscard]] std::string change_message() const;

  std::string name_;            // as the user gave it
  std::filesystem::path path_;  // absolute; empty once the bytes are in memory
  File file_;
  Status opened_;
  std::uint64_t size_ = 0;
  std::shared_ptr<const void> owner_;
  std::span<const std::byte> memory_;
};

/// For programs only, and before any thread starts. `observer` is told of each regular file that is
/// opened for reading, and may throw to prevent it.
SHOAL_PRIVATE_API void observe_reads(std::function<void(const std::filesystem::path&)> observer);

}  // namespace shoal
