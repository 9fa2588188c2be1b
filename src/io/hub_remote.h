#pragma once

// The Hugging Face hub's side of a download: listings, files and their hashes.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "io/http.h"
#include "io/hub.h"

namespace shoal::hub {

struct RemoteFile {
  std::string repository;
  std::string commit;
  std::string path;  ///< relative, with no hidden or parent component
  std::int64_t size = 0;
  std::string hash;  ///< in hex: a large file's SHA-256, or else git's SHA-1 of the blob
};

/// HF_HOME, or its default.
std::filesystem::path home_folder();

/// Whether HF_HUB_OFFLINE forbids requests.
bool is_offline();

/// Whether `local` has the contents of `file`.
bool matches(const std::filesystem::path& local, const RemoteFile& file);

class Remote {
 public:
  /// Throws `Unavailable` in offline mode.
  Remote();

  /// The files at the head of the main branch.
  std::vector<RemoteFile> list(const std::string& repository);

  /// Completes `partial`, which may hold the start of the file, and verifies it.
  void download(const RemoteFile& file, const std::filesystem::path& partial,
                const Progress& progress);

 private:
  std::string get_text(const std::string& url, const std::string& repository, std::string* link);
  HttpClient::Response continue_download(const RemoteFile& file,
                                         const std::filesystem::path& partial,
                                         const Progress& progress);
  void require_success(const HttpClient::Response& response, const std::string& what) const;

  std::string endpoint_;
  std::string token_;
  HttpClient http_;
};

}  // namespace shoal::hub
