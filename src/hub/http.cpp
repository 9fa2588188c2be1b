#include "hub/http.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>

#include "base/error.h"
#include "platform/files.h"
#include "platform/os.h"
#include "platform/shared_library.h"
#include "text/replace.h"

namespace shoal {
namespace {

constexpr long ok = 200;
constexpr long partial_content = 206;

long status_of(CURL* curl) {
  long status = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  return status;
}

struct Transfer {
  CURL* curl;
  const HttpClient::Sink* sink;
  std::int64_t start;
  std::int64_t received = 0;
  bool has_enough = false;
  std::exception_ptr error = nullptr;  // must not unwind through libcurl
};

std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* context) {
  Transfer& transfer = *static_cast<Transfer*>(context);
  const long status = status_of(transfer.curl);
  if (status != ok && status != partial_content) return size;
  try {
    const std::int64_t offset = (status == ok ? 0 : transfer.start) + transfer.received;
    transfer.has_enough = !(*transfer.sink)(offset, {data, size});
  } catch (...) {
    transfer.error = std::current_exception();
    return 0;
  }
  transfer.received += static_cast<std::int64_t>(size);
  return transfer.has_enough ? 0 : size;
}

bool is_drop(CURLcode code) {
  constexpr std::array drops = {CURLE_COULDNT_RESOLVE_PROXY,
                                CURLE_COULDNT_RESOLVE_HOST,
                                CURLE_COULDNT_CONNECT,
                                CURLE_SSL_CONNECT_ERROR,
                                CURLE_SEND_ERROR,
                                CURLE_RECV_ERROR,
                                CURLE_GOT_NOTHING,
                                CURLE_WEIRD_SERVER_REPLY,
                                CURLE_PARTIAL_FILE,
                                CURLE_OPERATION_TIMEDOUT,
                                CURLE_HTTP2,
                                CURLE_HTTP2_STREAM};
  return std::ranges::count(drops, code) > 0;
}

/// The file of trusted certificates, unless libcurl's own choice stands.
std::optional<std::string> certificate_bundle(CURL* curl) {
  // libcurl reads the proxy variables itself, but leaves these to its caller.
  for (const char* name : {"SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"}) {
    if (auto bundle = environment(name)) return bundle;
  }
  // A system's libcurl was built with that system's paths, and the wheel's with none.
  for (const CURLINFO setting : {CURLINFO_CAINFO, CURLINFO_CAPATH}) {
    const char* built_in = nullptr;
    curl_easy_getinfo(curl, setting, &built_in);
    if (built_in != nullptr) return std::nullopt;
  }
  for (const char* bundle : {"/etc/ssl/certs/ca-certificates.crt",  // Debian, Ubuntu, Arch
                             "/etc/pki/tls/certs/ca-bundle.crt",    // Red Hat, Amazon Linux
                             "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem",  // Fedora
                             "/etc/ssl/ca-bundle.pem",                             // SUSE
                             "/etc/ssl/cert.pem"}) {
    if (std::error_code missing; std::filesystem::exists(bundle, missing)) return bundle;
  }
  return installed_file("spare/cacert.pem");
}

void trust_certificates(CURL* curl) {
  if (const auto bundle = certificate_bundle(curl)) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, bundle->c_str());
    curl_easy_setopt(curl, CURLOPT_PROXY_CAINFO, bundle->c_str());
  }
  if (const auto folder = environment("SSL_CERT_DIR")) {
    curl_easy_setopt(curl, CURLOPT_CAPATH, folder->c_str());
    curl_easy_setopt(curl, CURLOPT_PROXY_CAPATH, folder->c_str());
  }
}

}  // namespace

HttpClient::HttpClient(const std::string& bearer_token, long stall_seconds)
    : curl_(curl_easy_init(), curl_easy_cleanup) {
  CURL* curl = curl_.get();
  if (curl == nullptr) fail("cannot start libcurl");
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "shoal");
  curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https");
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, 10L);
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, stall_seconds);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
  curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, stall_seconds);
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, receive);
  if (!bearer_token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, bearer_token.c_str());
  }
  trust_certificates(curl);
}

HttpClient::Response HttpClient::get(const std::string& url, std::int64_t start, const Sink& sink) {
  CURL* curl = curl_.get();
  Transfer transfer = {.curl = curl, .sink = &sink, .start = start};
  std::array<char, CURL_ERROR_SIZE> message = {};
  const std::string range = fmt::format("{}-", start);
  curl_easy_setopt(curl, CURLOPT_URL, url.c_str());
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR,
                   url.starts_with("https:") ? "https" : "http,https");
  curl_easy_setopt(curl, CURLOPT_RANGE, start > 0 ? range.c_str() : nullptr);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, message.data());
  const CURLcode code = curl_easy_perform(curl);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, nullptr);
  if (transfer.error) std::rethrow_exception(transfer.error);

  Response response;
  response.status = status_of(curl);
  if (code != CURLE_OK && !transfer.has_enough) {
    response.dropped = is_drop(code);
    response.failure = message[0] != '\0' ? message.data() : curl_easy_strerror(code);
  }
  for (curl_header* header = nullptr;
       (header = curl_easy_nextheader(curl, CURLH_HEADER, -1, header)) != nullptr;) {
    response.headers.emplace(lower_case(header->name), header->value);
  }
  if (curl_off_t seconds = 0; response.headers.contains("retry-after") &&
                              curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &seconds) == CURLE_OK) {
    response.retry_after = std::max<std::int64_t>(seconds, 0);
  }
  return response;
}

std::string HttpClient::escape_path(std::string_view path) {
  const std::unique_ptr<char, void (*)(void*)> escaped(
      curl_easy_escape(curl_.get(), path.data(), static_cast<int>(path.size())), curl_free);
  return replace_all(escaped.get(), "%2F", "/");
}

}  // namespace shoal
