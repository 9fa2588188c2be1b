#include "platform/files.h"

#include <array>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <utility>

#include "base/error_kinds.h"
#include "platform/byte_source.h"

namespace shoal {

namespace fs = std::filesystem;

std::int64_t most_held_bytes() {
  static const std::int64_t half = usable_memory_bytes() / 2;
  return half;
}

std::string describe_limit(std::int64_t bytes) {
  const std::string size = bytes % (1 << 30) == 0 ? fmt::format("{} GiB", bytes >> 30)
                                                  : fmt::format("{} MiB", bytes >> 20);
  return bytes == most_held_bytes() ? size + ", which is half of the memory" : size;
}

std::string read_file(const fs::path& path, std::int64_t most_bytes) {
  const auto check_size = [&](std::uintmax_t size) {
    if (std::cmp_less_equal(size, most_bytes)) return;
    unsupported("{} is past the limit of {}", path.string(), describe_limit(most_bytes));
  };
  const std::optional<ByteSource> watched = ByteSource::watch(path);
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) cannot("read", path.string(), errno);
  std::string contents;
  if (watched) {
    check_size(watched->size());
    contents.reserve(watched->size());
  }
  std::array<char, 1 << 16> block;
  while (std::feof(file.get()) == 0) {
    const std::size_t count = std::fread(block.data(), 1, block.size(), file.get());
    if (std::ferror(file.get()) != 0) {
      cannot("read", path.string(), errno);
    }
    check_size(contents.size() + count);
    contents.append(block.data(), count);
  }
  if (watched) watched->require_unchanged();
  return contents;
}

std::string lower_case(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(std::uint8_t(letter)));
  return text;
}

std::string extension_of(const fs::path& path) { return lower_case(path.extension()); }

fs::path in_any_case(const fs::path& path) {
  std::error_code absent;
  if (fs::exists(path, absent)) return path;
  const std::string wanted = lower_case(path.filename());
  for (const fs::path& file : fs::directory_iterator(fs::absolute(path).parent_path(), absent)) {
    if (lower_case(file.filename()) == wanted) return path.parent_path() / file.filename();
  }
  return path;
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)) {
  if (path_.empty()) fail("the output file's name is empty");
  fs::path target = path_ == "-" ? "/dev/stdout" : path_;
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (error && status.type() != fs::file_type::not_found) fail_with(error.value());

  // One link at a time, since the last may dangle, and any may name a descriptor.
  while (true) {
    file_ = open_named_descriptor(target);
    if (file_) return;
    if (!fs::is_symlink(target, error)) break;
    target = target.parent_path() / fs::read_symlink(target);
  }

  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_.reset(std::fopen(target.c_str(), "wb"));
    if (!file_) fail_with(errno);
    return;
  }
  // Renaming would replace a file that the user has protected.
  if (fs::exists(status) && !File(std::fopen(target.c_str(), "ab"))) {
    fail_with(errno);
  }
  draft_.emplace(target);
  if (stream() == nullptr) fail_with(errno);
  if (fs::exists(status)) draft_->set_permissions(status.permissions());
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), stream()) == bytes.size();
  // Whoever reads a pipe should not wait for a full buffer.
  if (!written || (is_stream() && std::fflush(stream()) != 0)) fail_with(errno);
}

void OutputFile::seek(std::int64_t offset) {
  if (std::fseek(stream(), offset, SEEK_SET) != 0) fail_with(errno);
}

void OutputFile::commit() {
  if (draft_ ? !draft_->publish() : std::fclose(file_.release()) != 0) fail_with(errno);
  draft_.reset();
}

void OutputFile::fail_with(int number) const {
  cannot("write", path_ == "-" ? "standard output" : path_.string(), number);
}

void write_file(const fs::path& path, std::string_view contents) {
  OutputFile file(path);
  file.write(contents);
  file.commit();
}

}  // namespace shoal
