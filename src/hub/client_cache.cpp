#include "hub/client_cache.h"

#include <algorithm>
#include <fstream>

#include "hub/settings.h"

namespace shoal::hub {
namespace {

namespace fs = std::filesystem;

fs::path client_folder_of(std::string repository) {
  repository.replace(repository.find('/'), 1, "--");
  return client_cache_folder() / ("models--" + repository);
}

}  // namespace

fs::path client_copy(const RemoteFile& file) {
  const fs::path folder = client_folder_of(file.repository);
  // A snapshot's files are links to blobs, or where a file system has no links, the only copies.
  std::error_code absent;
  const fs::path named = fs::canonical(folder / "snapshots" / file.commit / file.path, absent);
  return absent ? fs::canonical(folder / "blobs" / file.hash, absent) : named;
}

std::vector<RemoteFile> client_listing(const std::string& repository) {
  const fs::path folder = client_folder_of(repository);
  std::string commit;
  if (!(std::ifstream(folder / "refs/main") >> commit)) return {};
  const fs::path snapshot = folder / "snapshots" / commit;
  std::vector<RemoteFile> files;
  std::error_code absent;
  for (const auto& entry : fs::recursive_directory_iterator(
           snapshot, fs::directory_options::skip_permission_denied, absent)) {
    const std::string path = entry.path().lexically_relative(snapshot);
    if (!entry.is_regular_file(absent) || is_hidden(path)) continue;
    files.push_back({repository, commit, path, static_cast<std::int64_t>(entry.file_size()), ""});
  }
  std::ranges::sort(files, {}, &RemoteFile::path);
  return files;
}

}  // namespace shoal::hub
