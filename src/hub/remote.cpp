#include "hub/remote.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <nlohmann/json.hpp>
#include <regex>
#include <thread>

#include "base/error_kinds.h"
#include "hub/settings.h"
#include "platform/os.h"

namespace shoal::hub {
namespace {

namespace fs = std::filesystem;

constexpr int max_listing_pages = 200;
constexpr std::size_t max_page_bytes = 64 << 20;
/// As in Hugging Face's own client.
constexpr int max_attempts = 6;
/// Twice the hub's window for rate limits.
constexpr std::int64_t longest_wait_seconds = 600;
constexpr std::size_t longest_message = 1000;

template <class... Args>
[[noreturn]] void unavailable(fmt::format_string<Args...> format, Args&&... args) {
  throw Unavailable(fmt::format(format, std::forward<Args>(args)...));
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
    if (is_hidden(file.path)) continue;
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
  const long status = response.status;
  return (response.dropped && status < 400) || status == 408 || status == 429 || status >= 500;
}

/// The seconds that the server asks to be left alone for. The hub sends `RateLimit:
/// "api";r=0;t=55`.
std::optional<std::int64_t> asked_wait(const HttpClient::Response& response) {
  static const std::regex used_up(R"(;\s*r\s*=\s*0\s*;\s*t\s*=\s*(\d{1,9}))");
  const std::string limit = response.header("ratelimit").substr(0, longest_message);
  if (std::smatch match; response.status == 429 && std::regex_search(limit, match, used_up)) {
    return std::stoll(match[1]);
  }
  return response.retry_after;
}

/// The hub's own explanation, such as how to be let into a gated repository, made safe to print.
std::string explanation_in(const HttpClient::Response& response) {
  std::string text = response.header("x-error-message").substr(0, longest_message);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c > '~'; }, '?');
  return text.empty() ? "" : "\nThe hub says: " + text;
}

std::int64_t size_or_zero(const fs::path& path) {
  std::error_code missing;
  const auto size = fs::file_size(path, missing);
  return missing ? 0 : static_cast<std::int64_t>(size);
}

}  // namespace

Remote::Remote(Progress progress, bool has_fallback)
    : progress_(std::move(progress)),
      may_retry_(!has_fallback),
      endpoint_(read_endpoint()),
      token_(read_token()),
      http_(token_, read_stall_seconds()) {
  if (is_offline()) unavailable("it is not cached, and HF_HUB_OFFLINE is set");
}

bool Remote::retries(const HttpClient::Response& response, int attempt) const {
  using namespace std::chrono;
  const std::optional<std::int64_t> asked = asked_wait(response);
  if (!is_worth_retrying(response) || attempt >= max_attempts || asked > longest_wait_seconds) {
    return false;
  }
  // The hub's seconds are rounded down.
  milliseconds wait = asked ? seconds(*asked > 0 ? *asked + 1 : 0) : milliseconds(100 << attempt);
  if (wait >= 1s) {
    const std::string cause =
        response.dropped ? response.failure : fmt::format("the hub answers {}", response.status);
    notice(fmt::format("{}; trying again in {} s", cause, round<seconds>(wait).count()));
  }
  for (constexpr milliseconds step = 100ms; wait > 0ms; wait -= step) {
    std::this_thread::sleep_for(step);
    if (progress_) progress_("", 0, 0);
  }
  return true;
}

void Remote::require_success(const HttpClient::Response& response, const std::string& what) const {
  if (!response.failure.empty()) {
    unavailable("the request for {} failed: {}", what, response.failure);
  }
  const long status = response.status;
  if (status / 100 == 2) return;
  const std::int64_t wait = asked_wait(response).value_or(0);
  std::string cause = wait > 0 ? fmt::format("try again in {} s", wait) : "try again later";
  if (status == 404) {
    cause = "it does not exist";
  } else if (status == 401 || status == 403) {
    // The hub does not tell a stranger whether a private repository exists.
    cause = token_.empty() ? "it is blocked, does not exist, or needs a token in HF_TOKEN"
                           : "it is blocked, does not exist, or is not open to your token";
  }
  unavailable("the hub answers {} for {}: {}{}", status, what, cause, explanation_in(response));
}

std::string Remote::get_text(const std::string& url, const std::string& repository,
                             std::string* link) {
  for (int attempt = 1;; ++attempt) {
    std::string text;
    const auto response = http_.get(url, 0, [&](std::int64_t, std::string_view piece) {
      if (text.size() > max_page_bytes) unavailable("the listing of {} is too long", repository);
      text += piece;
      return true;
    });
    if (may_retry_ && retries(response, attempt)) continue;
    require_success(response, repository);
    may_retry_ = true;
    if (link != nullptr) *link = response.header("link");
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

std::string Remote::url_of(const RemoteFile& file) {
  return fmt::format("{}/{}/resolve/{}/{}", endpoint_, file.repository, file.commit,
                     http_.escape_path(file.path));
}

std::string Remote::read(const RemoteFile& file, std::int64_t offset, std::int64_t count) {
  std::string bytes;
  const auto take = [&](std::int64_t at, std::string_view piece) {
    if (at != offset + std::ssize(bytes)) return false;
    bytes += piece.substr(0, count - bytes.size());
    return std::ssize(bytes) < count;
  };
  for (int attempt = 1; offset + std::ssize(bytes) < file.size; ++attempt) {
    const auto response = http_.get(url_of(file), offset + std::ssize(bytes), take);
    if (retries(response, attempt)) continue;
    require_success(response, file.name());
    break;
  }
  return bytes;
}

HttpClient::Response Remote::continue_download(const RemoteFile& file, const fs::path& partial) {
  const auto fail_to_write = [&] { cannot("write", partial.string(), errno); };
  const File stream(std::fopen(partial.c_str(), "ab"));
  if (!stream) fail_to_write();
  std::int64_t held = size_or_zero(partial);
  HttpClient::Response response;
  response.status = 200;
  if (held >= file.size) return response;

  const std::string name = file.name();
  if (progress_) progress_(name, held, file.size);
  response = http_.get(url_of(file), held, [&](std::int64_t offset, std::string_view piece) {
    if (offset < held) fs::resize_file(partial, offset);  // the server ignored the range
    held = offset + std::ssize(piece);
    if (held > file.size) unavailable("{} is longer than the hub lists", name);
    if (std::fwrite(piece.data(), 1, piece.size(), stream.get()) != piece.size()) fail_to_write();
    if (progress_) progress_(name, held, file.size);
    return true;
  });
  if (!flush_to_disk(stream.get())) fail_to_write();
  return response;
}

void Remote::download(const RemoteFile& file, const fs::path& partial) {
  const std::string name = file.name();
  std::int64_t most_held = 0;
  for (int attempt = 1;; ++attempt) {
    const bool resumed = size_or_zero(partial) > 0;
    const auto response = continue_download(file, partial);
    // A connection that keeps dropping is no reason to stop while the file keeps growing.
    if (const std::int64_t held = size_or_zero(partial); held > most_held) {
      most_held = held;
      attempt = 0;
    }
    if (retries(response, attempt)) continue;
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
