#include "platform/byte_source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <vector>

#include "base/error_kinds.h"
#include "platform/memory.h"

namespace shoal {
namespace {

namespace fs = std::filesystem;

std::function<void(const fs::path&)>& read_observer() {
  static std::function<void(const fs::path&)> observer;
  return observer;
}

File open_to_read(const fs::path& path, const std::string& name) {
  // Without O_NONBLOCK, opening a FIFO would wait for a writer.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  File file(descriptor < 0 ? nullptr : fdopen(descriptor, "rb"));
  if (!file) cannot("read", name, errno);
  return file;
}

std::int64_t nanoseconds_of(timespec time) {
  // Unsigned, since a date may be far enough off to overflow.
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(time.tv_sec) * 1'000'000'000 +
                                   time.tv_nsec);
}

}  // namespace

void observe_reads(std::function<void(const fs::path&)> observer) {
  read_observer() = std::move(observer);
}

ByteSource::ByteSource(const fs::path& path)
    : name_(path),
      file_(open_to_read(path, name_)),
      opened_(status_of(file_.get())),
      size_(opened_.size) {
  path_ = fs::absolute(path);
  if (read_observer()) read_observer()(path);
}

ByteSource::ByteSource(std::span<const std::byte> bytes, std::shared_ptr<const void> owner)
    : size_(bytes.size()), owner_(std::move(owner)), memory_(bytes) {}

std::optional<ByteSource> ByteSource::watch(const fs::path& path) {
  std::error_code unknown;
  if (!fs::is_regular_file(path, unknown) || access(path.c_str(), R_OK) != 0) return std::nullopt;
  return ByteSource(path);
}

ByteSource::Status ByteSource::status_of(std::FILE* file) const {
  struct stat status = {};
  if (fstat(fileno(file), &status) != 0) cannot("read", name_, errno);
  if (!S_ISREG(status.st_mode)) {
    const bool folder = S_ISDIR(status.st_mode);
    throw SystemError(
        folder ? EISDIR : EINVAL,
        fmt::format("cannot read {}: it is {}", name_, folder ? "a folder" : "not a regular file"));
  }
  return {{status.st_dev, status.st_ino},
          static_cast<std::uint64_t>(status.st_size),
          nanoseconds_of(status.st_mtim),
          nanoseconds_of(status.st_ctim),
          {status.st_nlink, status.st_mode, status.st_uid, status.st_gid}};
}

std::string ByteSource::change_message() const {
  return name_ + " has changed since it was opened; start again with the new file";
}

void ByteSource::require_unchanged() const {
  if (path_.empty()) return;
  require_unchanged(file_ ? file_.get() : open_to_read(path_, name_).get());
}

void ByteSource::require_unchanged(std::FILE* file) const {
  const Status now = status_of(file);
  const auto has_its_name = [&] {
    struct stat named = {};
    return stat(path_.c_str(), &named) == 0 && named.st_ino == now.identity.second;
  };
  // `cp -p` may leave the time of modification as it was, but nothing can hold back that of the
  // last change. That also moves with the file's name and attributes, which are harmless.
  if (now.identity != opened_.identity || now.size != opened_.size ||
      now.modified != opened_.modified ||
      (now.changed != opened_.changed && now.attributes == opened_.attributes && has_its_name())) {
    throw MachineError(change_message());
  }
}

void ByteSource::read(std::uint64_t offset, std::span<std::byte> out) const {
  if (path_.empty()) {
    std::ranges::copy(memory_.subspan(offset, out.size()), out.begin());
    return;
  }
  const File reopened = file_ ? nullptr : open_to_read(path_, name_);
  std::FILE* const file = file_ ? file_.get() : reopened.get();
  while (!out.empty()) {
    const auto count = pread(fileno(file), out.data(), out.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) cannot("read", name_, errno);
    if (count == 0) throw MachineError(change_message());
    offset += count;
    out = out.subspan(count);
  }
  // A write sets the times before it changes a byte, so this must come after the read.
  require_unchanged(file);
}

std::string ByteSource::read(std::uint64_t offset, std::uint64_t count) const {
  offset = std::min(offset, size_);
  std::string bytes(std::min(count, size_ - offset), '\0');
  read(offset, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void ByteSource::read_all(const std::function<void(std::span<const std::byte>)>& take) const {
  std::vector<std::byte> buffer(std::min<std::uint64_t>(size_, 1U << 18U));
  for (std::uint64_t offset = 0; offset < size_; offset += buffer.size()) {
    const auto piece =
        std::span(buffer).first(std::min<std::uint64_t>(buffer.size(), size_ - offset));
    read(offset, piece);
    take(piece);
  }
}

std::span<const std::byte> ByteSource::keep() {
  if (path_.empty()) return memory_;
  const Memory copy = allocate_exact(size_);
  const std::span bytes(static_cast<std::byte*>(copy.get()), size_);
  read(0, bytes);
  *this = ByteSource(bytes, copy);
  return memory_;
}

}  // namespace shoal
