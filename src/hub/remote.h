#pragma once

// The Hugging Face hub's side of a download: listings, files and their hashes.

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "hub/http.h"
#include "hub/hub.h"

namespace shoal::hub {

inline constexpr std::size_t sha1_digits = 40;
inline constexpr std::size_t sha256_digits = 64;

struct RemoteFile {
  std::string repository;
  std::string commit;
  std::string path;  ///< relative, with no hidden or parent component
  std::int64_t size = 0;
  std::string hash;  ///< in hex: a large file's SHA-256, or else git's SHA-1 of the blob

  [[nodiscard]] std::string name() const { return repository + "/" + path; }
};

inline bool is_hidden(const std::string& path) { return ("/" + path).find("/.") != path.npos; }

/// Whether `local` has the contents of `file`.
bool matches(const std::filesystem::path& local, const RemoteFile& file);

class Remote {
 public:
  /// Throws `Unavailable` in offline mode. If the caller has files to fall back on, the first
  /// request is not retried.
  Remote(Progress progress, bool has_fallback);

  /// The files at the head of the main branch.
  std::vector<RemoteFile> list(const std::string& repository);

  /// Completes `partial`, which may hold the start of the file, and verifies it.
  void download(const RemoteFile& file, const std::filesystem::path& partial);

  /// Up to `count` bytes, unverified. Fewer come if the server cannot start at `offset`.
  std::string read(const RemoteFile& file, std::int64_t offset, std::int64_t count);

 private:
  std::string get_text(const std::string& url, const std::string& repository, std::string* link);
  std::string url_of(const RemoteFile& file);
  HttpClient::Response continue_download(const RemoteFile& file,
                                         const std::filesystem::path& partial);
  /// Whether to ask again after the failure of this attempt. It waits first.
  [[nodiscard]] bool retries(const HttpClient::Response& response, int attempt) const;
  void require_success(const HttpClient::Response& response, const std::string& what) const;

  Progress progress_;
  bool may_retry_;
  std::string endpoint_;
  std::string token_;
  HttpClient http_;
};

}  // namespace shoal::hub
