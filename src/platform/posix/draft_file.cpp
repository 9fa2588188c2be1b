#include "platform/draft_file.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <ctime>
#include <random>
#include <utility>

namespace shoal {
namespace {

namespace fs = std::filesystem;

/// A hidden name is this, then 8 hexadecimal digits for the machine and 8 for the file.
constexpr std::string_view draft_prefix = ".shoal-";

std::uint32_t short_hash(std::string_view text) { return std::hash<std::string_view>()(text); }

std::string own_draft_prefix() {
  std::array<char, 256> host = {};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}{:08x}", draft_prefix, short_hash(host.data()));
}

std::string draft_name(std::uint32_t number) {
  return fmt::format("{}{:08x}", own_draft_prefix(), number);
}

bool is_draft_name(std::string_view name) {
  return name.size() == draft_prefix.size() + 16 && name.starts_with(draft_prefix) &&
         name.find_first_not_of("0123456789abcdef", draft_prefix.size()) == name.npos;
}

std::string descriptor_path(std::FILE* file) {
  return fmt::format("/proc/self/fd/{}", fileno(file));
}

File open_stream(const fs::path& path, int flags) {
  const int descriptor = open(path.c_str(), flags | O_WRONLY | O_CLOEXEC, 0666);
  return File(descriptor < 0 ? nullptr : fdopen(descriptor, "wb"));
}

/// The status of `file`, if it still has the name `path`.
std::optional<struct stat> status_under(const fs::path& path, std::FILE* file) {
  struct stat named = {};
  struct stat opened = {};
  const bool same = lstat(path.c_str(), &named) == 0 && fstat(fileno(file), &opened) == 0 &&
                    named.st_ino == opened.st_ino;
  return same ? std::optional(opened) : std::nullopt;
}

void remove_if_abandoned(const fs::path& draft) {
  const File file = open_stream(draft, O_NOFOLLOW | O_NONBLOCK);
  if (!file || flock(fileno(file.get()), LOCK_EX | LOCK_NB) != 0) return;
  const auto status = status_under(draft, file.get());
  if (!status) return;
  // Some network file systems hide one machine's locks from the others.
  constexpr std::time_t day = std::time_t{24} * 60 * 60;
  const bool is_local = draft.filename().string().starts_with(own_draft_prefix());
  if (is_local || std::time(nullptr) - status->st_mtime > day) unlink(draft.c_str());
}

void remove_abandoned_drafts(const fs::path& folder) {
  // Listing the folder for each of many files would take quadratic time.
  thread_local fs::path last;
  if (std::exchange(last, folder) == folder) return;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); entry != end(entry); entry.increment(error)) {
    if (is_draft_name(entry->path().filename().native())) remove_if_abandoned(entry->path());
  }
}

}  // namespace

DraftFile::DraftFile(fs::path target)
    : target_(std::move(target)), folder_(target_.has_parent_path() ? target_.parent_path() : ".") {
  if (!open_unnamed()) open_named();
}

DraftFile::~DraftFile() {
  if (!hidden_.empty()) unlink(hidden_.c_str());
}

bool DraftFile::open_unnamed() {
  file_ = open_stream(folder_, O_TMPFILE);
  // Naming it will need /proc.
  if (!file_ || access(descriptor_path(get()).c_str(), F_OK) != 0) return false;
  flock(fileno(get()), LOCK_EX);
  return true;
}

void DraftFile::open_named() {
  remove_abandoned_drafts(folder_);
  std::random_device random;
  while (true) {
    const fs::path name = folder_ / draft_name(random());
    file_ = open_stream(name, O_CREAT | O_EXCL);
    if (!file_) return;
    take_name(name);
    // Until it is locked, another writer may take it for abandoned.
    flock(fileno(get()), LOCK_EX);
    if (access(name.c_str(), F_OK) == 0) return;
  }
}

void DraftFile::take_name(fs::path name) {
  hidden_ = std::move(name);
  guard_.emplace(hidden_);
}

void DraftFile::set_permissions(fs::perms permissions) const {
  fchmod(fileno(get()), static_cast<mode_t>(permissions));
}

bool DraftFile::link_as(const fs::path& name) const {
  const std::string self = descriptor_path(get());
  return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

bool DraftFile::publish() {
  if (!flush_to_disk(get())) return false;
  if (hidden_.empty()) {
    if (link_as(target_)) return true;
    if (errno != EEXIST) return false;
    // A link cannot replace a file, so the draft has a name for an instant. It follows from the
    // target's, so that if the process is killed just then, the next write finds it.
    fs::path name = folder_ / draft_name(short_hash(target_.filename().native()));
    remove_if_abandoned(name);
    while (!link_as(name)) {
      if (errno != EEXIST) return false;
      name = folder_ / draft_name(std::random_device()());
    }
    take_name(name);
  }
  if (std::rename(hidden_.c_str(), target_.c_str()) != 0) return false;
  hidden_.clear();
  guard_.reset();
  return true;
}

}  // namespace shoal
