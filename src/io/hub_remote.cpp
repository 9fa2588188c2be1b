#include "io/hub_remote.h"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <thread>

#include "core/error_kinds.h"
#include "core/os.h"

namespace shoal::hub {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t sha1_digits = 40;
constexpr std::size_t sha256_digits = 64;
constexpr int max_listing_pages = 200;
constexpr std::size_t max_page_bytes = 64 << 20;
constexpr int max_attempts = 3;

template <class... Args>
[[noreturn]] void unavailable(fmt::format_string<Args...> format, Args&&... args) {
  throw Unavailable(fmt::format(format, std::forward<Args>(args)...));
}

std::string read_endpoint() {
  std::string endpoint = environment("HF_ENDPOINT").value_or("https://huggingface.co");
  while (endpoint.ends_with('/')) endpoint.pop_back();
  return endpoint;
}

std::string read_token() {
  std::string token;
  if (is_switched_on("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return token;
  if (const auto given = environment("HF_TOKEN")) {
    std::istringstream(*given) >> token;
  } else {
    std::ifstream(environment("HF_TOKEN_PATH").value_or(home_folder() / "token")) >> token;
  }
  return token;
}

long read_stall_seconds() {
  long seconds = 0;
  std::istringstream(environment("HF_HUB_DOWNLOAD_TIMEOUT").value_or("")) >> seconds;
  return seconds > 0 ? std::min(seconds, 86400L) : 30;
}

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == text.npos;
}

/// Whether a name from a listing stays inside the model's folder, and is safe to print.
bool is_contained(const std::string& path) {
  const std::string framed = "/" + path + "/";
  return framed.find("//") == framed.npos && framed.find("/../") == framed.npos &&
         std::ranges::none_of(path, [](unsigned char c) { return c < ' ' || c == '\\'; });
}

void read_page(const nlohmann::json& page, RemoteFile file, std::vector<RemoteFile>& files) {
  for (const auto& entry : page.get_ref<const nlohmann::json::array_t&>()) {
    if (entry.at("type") != "file") continue;
    const bool large = entry.contains("lfs") && !entry["lfs"].is_null();
    file.path = entry.at("path");
    file.size = entry.at("size");
    file.hash = (large ? entry["lfs"] : entry).at("oid");
    if (!is_contained(file.path)) {
      unavailable("{} lists a file with an unsafe name: {}", file.repository,
                  entry["path"].dump(-1, ' ', true));
    }
    const bool hidden = ("/" + file.path).find("/.") != std::string::npos;
    if (hidden) continue;
    if (file.size < 0 || !is_hex(file.hash, large ? sha256_digits : sha1_digits)) {
      unavailable("{} lists no usable size and hash for {}; if it is gated, set HF_TOKEN",
                  file.repository, file.path);
    }
    files.push_back(file);
  }
}

/// The query of a Link header's next page. Its host is ignored: that must not get the token.
std::string next_query(std::string_view link) {
  const std::size_t relation = link.find("rel=\"next\"");
  if (relation == link.npos) return "";
  link = link.substr(0, link.rfind('>', relation));
  const std::size_t query = link.rfind('?');
  return query == link.npos ? "" : std::string(link.substr(query));
}

bool is_worth_retrying(const HttpClient::Response& response) {
  const bool broke_off = !response.failure.empty() && response.status / 100 == 2;
  return broke_off || response.status == 429 || response.status >= 500;
}

void pause_before(int attempt) {
  std::this_thread::sleep_for(std::chrono::milliseconds(300 * (attempt - 1) * (attempt - 1)));
}

std::int64_t size_or_zero(const fs::path& path) {
  std::error_code missing;
  const auto size = fs::file_size(path, missing);
  return missing ? 0 : static_cast<std::int64_t>(size);
}

}  // namespace

bool is_switched_on(const char* variable) {
  std::string value = environment(variable).value_or("");
  std::ranges::transform(value, value.begin(), [](unsigned char c) { return std::toupper(c); });
  return value == "1" || value == "ON" || value == "YES" || value == "TRUE";
}

fs::path home_folder() {
  if (const auto home = environment("HF_HOME")) return *home;
  if (const auto cache = environment("XDG_CACHE_HOME")) return fs::path(*cache) / "huggingface";
  if (const auto user = environment("HOME")) return fs::path(*user) / ".cache/huggingface";
  fail("there is no place for the model cache: set HF_HOME or HOME");
}

bool is_offline() { return is_switched_on("HF_HUB_OFFLINE"); }

bool matches(const fs::path& local, const RemoteFile& file) {
  if (!fs::is_regular_file(local) || size_or_zero(local) != file.size) return false;
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free);
  const bool git_blob = file.hash.size() == sha1_digits;
  if (EVP_DigestInit(context.get(), git_blob ? EVP_sha1() : EVP_sha256()) != 1) {
    fail("cannot verify {}: OpenSSL refuses its hash function", file.path);
  }
  if (git_blob) {
    const std::string header = fmt::format("blob {}", file.size);
    EVP_DigestUpdate(context.get(), header.c_str(), header.size() + 1);
  }
  std::ifstream stream(local, std::ios::binary);
  std::array<char, 1 << 16> block;
  while (stream.read(block.data(), block.size()).gcount() > 0) {
    EVP_DigestUpdate(context.get(), block.data(), stream.gcount());
  }
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest = {};
  unsigned length = 0;
  EVP_DigestFinal(context.get(), digest.data(), &length);
  std::string hex;
  for (unsigned i = 0; i < length; ++i) hex += fmt::format("{:02x}", digest[i]);
  return hex == file.hash;
}

Remote::Remote()
    : endpoint_(read_endpoint()), token_(read_token()), http_(token_, read_stall_seconds()) {
  if (is_offline()) unavailable("it is not cached, and HF_HUB_OFFLINE is set");
}

void Remote::require_success(const HttpClient::Response& response, const std::string& what) const {
  if (!response.failure.empty()) {
    unavailable("the request for {} failed: {}", what, response.failure);
  }
  const long status = response.status;
  if (status / 100 == 2) return;
  const char* cause = "try again later";
  if (status == 404) {
    cause = "it does not exist";
  } else if (status == 401 || status == 403) {
    // The hub does not tell a stranger whether a private repository exists.
    cause = token_.empty() ? "it is blocked, does not exist, or needs a token in HF_TOKEN"
                           : "it is blocked, does not exist, or is not open to your token";
  }
  unavailable("the hub answers {} for {}: {}", status, what, cause);
}

std::string Remote::get_text(const std::string& url, const std::string& repository,
                             std::string* link) {
  for (int attempt = 1;; ++attempt) {
    pause_before(attempt);
    std::string text;
    const auto response = http_.get(url, 0, [&](std::int64_t, std::string_view piece) {
      if (text.size() > max_page_bytes) unavailable("the listing of {} is too long", repository);
      text += piece;
    });
    if (is_worth_retrying(response) && attempt < max_attempts) continue;
    require_success(response, repository);
    if (link != nullptr) *link = response.link;
    return text;
  }
}

std::vector<RemoteFile> Remote::list(const std::string& repository) try {
  const std::string api = endpoint_ + "/api/models/" + repository;
  // One commit for the listing and all files, in case the branch moves meanwhile.
  RemoteFile origin;
  origin.repository = repository;
  origin.commit =
      nlohmann::json::parse(get_text(api + "/revision/main", repository, nullptr)).at("sha");
  if (!is_hex(origin.commit, sha1_digits)) unavailable("{} names no valid commit", repository);

  std::vector<RemoteFile> files;
  std::string query = "?recursive=true";
  for (int pages = 0; !query.empty(); ++pages) {
    if (pages == max_listing_pages) unavailable("the listing of {} is too long", repository);
    std::string link;
    const std::string url = fmt::format("{}/tree/{}{}", api, origin.commit, query);
    read_page(nlohmann::json::parse(get_text(url, repository, &link)), origin, files);
    query = next_query(link);
  }
  return files;
} catch (const nlohmann::json::exception&) {
  unavailable("the answer about {} is not a hub's listing; check HF_ENDPOINT and any proxy",
              repository);
}

HttpClient::Response Remote::continue_download(const RemoteFile& file, const fs::path& partial,
                                               const Progress& progress) {
  const auto fail_to_write = [&] { cannot("write", partial.string(), errno); };
  const File stream(std::fopen(partial.c_str(), "ab"));
  if (!stream) fail_to_write();
  std::int64_t held = size_or_zero(partial);
  HttpClient::Response response;
  response.status = 200;
  if (held >= file.size) return response;

  const std::string name = file.repository + "/" + file.path;
  const std::string url = fmt::format("{}/{}/resolve/{}/{}", endpoint_, file.repository,
                                      file.commit, http_.escape_path(file.path));
  if (progress) progress(name, held, file.size);
  response = http_.get(url, held, [&](std::int64_t offset, std::string_view piece) {
    if (offset < held) fs::resize_file(partial, offset);  // the server ignored the range
    held = offset + std::ssize(piece);
    if (held > file.size) unavailable("{} is longer than the hub lists", name);
    if (std::fwrite(piece.data(), 1, piece.size(), stream.get()) != piece.size()) fail_to_write();
    if (progress) progress(name, held, file.size);
  });
  if (!flush_to_disk(stream.get())) fail_to_write();
  return response;
}

void Remote::download(const RemoteFile& file, const fs::path& partial, const Progress& progress) {
  const std::string name = file.repository + "/" + file.path;
  std::int64_t most_held = 0;
  for (int attempt = 1;; ++attempt) {
    pause_before(attempt);
    const bool resumed = size_or_zero(partial) > 0;
    const auto response = continue_download(file, partial, progress);
    // A connection that keeps dropping is no reason to stop while the file keeps growing.
    if (const std::int64_t held = size_or_zero(partial); held > most_held) {
      most_held = held;
      attempt = 0;
    }
    if (is_worth_retrying(response) && attempt < max_attempts) continue;
    require_success(response, name);
    if (matches(partial, file)) return;
    fs::remove(partial);
    // The fault may have been in the part that an earlier run left.
    if (!resumed || attempt >= max_attempts) {
      unavailable("{} arrived damaged: its hash is not the one that the hub lists", name);
    }
  }
}

}  // namespace shoal::hub
