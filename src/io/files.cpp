#include "io/files.h"

#include <array>
#include <cerrno>
#include <cstring>
#include <random>
#include <utility>

#include "core/error_kinds.h"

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
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) cannot("read", path.string(), errno);
  std::string contents;
  std::error_code no_size;
  if (const auto size = fs::file_size(path, no_size); !no_size) {
    check_size(size);
    contents.reserve(size);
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
  return contents;
}

OutputFile::OutputFile(fs::path path)
    : path_(std::move(path)), target_(path_ == "-" ? "/dev/stdout" : path_) {
  if (path_.empty()) fail("the output file's name is empty");
  std::error_code error;
  const fs::file_status status = fs::status(target_, error);
  if (error && status.type() != fs::file_type::not_found) fail_with(error.value());

  // One link at a time, since the last may dangle, and any may name a descriptor.
  while (true) {
    file_ = open_named_descriptor(target_);
    if (file_) return;
    if (!fs::is_symlink(target_, error)) break;
    target_ = target_.parent_path() / fs::read_symlink(target_);
  }

  if (fs::exists(status) && !fs::is_regular_file(status)) {
    file_.reset(std::fopen(target_.c_str(), "wb"));
    if (!file_) fail_with(errno);
    return;
  }
  // Renaming would replace a file that the user has protected.
  if (fs::exists(status) && !File(std::fopen(target_.c_str(), "ab"))) {
    fail_with(errno);
  }
  open_draft();
  if (fs::exists(status)) fs::permissions(draft_, status.permissions(), error);
}

void OutputFile::open_draft() {
  std::random_device random;
  draft_ = target_.parent_path() / fmt::format(".shoal-{:08x}{:08x}", random(), random());
  draft_guard_.emplace(draft_);
  file_.reset(std::fopen(draft_.c_str(), "wbx"));
  if (!file_) fail_with(errno);
}

OutputFile::~OutputFile() {
  file_.reset();
  std::error_code ignored;
  if (!draft_.empty()) fs::remove(draft_, ignored);
}

void OutputFile::write(std::span<const std::byte> bytes) {
  if (bytes.empty()) return;
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size();
  // Whoever reads a pipe should not wait for a full buffer.
  if (!written || (draft_.empty() && std::fflush(file_.get()) != 0)) {
    fail_with(errno);
  }
}

void OutputFile::seek(std::int64_t offset) {
  if (std::fseek(file_.get(), offset, SEEK_SET) != 0) fail_with(errno);
}

void OutputFile::commit() {
  if (!draft_.empty() && !flush_to_disk(file_.get())) fail_with(errno);
  if (std::fclose(file_.release()) != 0) fail_with(errno);
  if (draft_.empty()) return;
  std::error_code error;
  fs::rename(draft_, target_, error);
  if (error) fail_with(error.value());
  draft_.clear();
  draft_guard_.reset();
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
