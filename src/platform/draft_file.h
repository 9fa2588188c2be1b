#pragma once

#include <filesystem>
#include <optional>

#include "base/export.h"
#include "platform/os.h"

namespace shoal {

/// A new file that takes the place of `target` in one step, once it is whole.
///
/// Until then it has no name, so that even SIGKILL leaves nothing. Where the file system cannot do
/// that, as on NFS and FAT, it has a hidden name and a lock, by which a later draft in the same
/// folder tells whether its writer has died, and removes it.
class SHOAL_PRIVATE_API DraftFile {
 public:
  /// On failure, `get` is null and `errno` is set.
  explicit DraftFile(std::filesystem::path target);
  ~DraftFile();
  DraftFile(const DraftFile&) = delete;
  DraftFile& operator=(const DraftFile&) = delete;

  [[nodiscard]] std::FILE* get() const { return file_.get(); }
  void set_permissions(std::filesystem::perms permissions) const;

  /// On failure, returns false and sets `errno`.
  bool publish();

 private:
  bool open_unnamed();
  void open_named();
  [[nodiscard]] bool link_as(const std::filesystem::path& name) const;
  void take_name(std::filesystem::path name);

  std::filesystem::path target_;
  std::filesystem::path folder_;
  std::filesystem::path hidden_;  // empty while it has no such name
  std::optional<RemovedOnInterrupt> guard_;
  File file_;
};

}  // namespace shoal
