#pragma once

#include "base/export.h"
#include "platform/byte_source.h"

namespace shoal {

/// A regular file, mapped read-only. For programs only, one file at a time: if the file is cut
/// short, a handler of SIGBUS ends the program with a message. A library reads a `ByteSource`.
class SHOAL_PRIVATE_API MappedFile {
 public:
  explicit MappedFile(const std::filesystem::path& path);
  ~MappedFile();
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;

  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }

  /// Throws if the file has changed, so call it before relying on what was read. Gives back the
  /// memory of the pages, which stay readable.
  void finish_reading() const;

 private:
  static void on_bus_error(int signal, const void* address);

  ByteSource source_;
  std::string last_words_;
  std::span<const std::byte> bytes_;
};

}  // namespace shoal
