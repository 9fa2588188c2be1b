#include "server/access.h"

#include <openssl/crypto.h>

#include "base/error.h"
#include "command.h"
#include "platform/files.h"
#include "server/digest.h"

namespace shoal::cli::server {
namespace {

bool has_key(const Request& request, const std::string& key) {
  constexpr std::string_view scheme = "bearer ";
  const std::string given = request.header("Authorization").value_or("");
  if (lower_case(given.substr(0, scheme.size())) != scheme) return false;
  // Digests have one length, so the time taken tells nothing of the key.
  return CRYPTO_memcmp(sha256(given.substr(scheme.size())).data(), sha256(key).data(),
                       SHA256_DIGEST_LENGTH) == 0;
}

std::string without_port(const std::string& host) {
  return lower_case(host.substr(0, host.find(':')));
}

bool is_host(std::string_view name) {
  return !name.empty() &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-._:[]") == name.npos;
}

/// A site can point any name of its own at this machine, and so become the server's origin. It
/// cannot own "localhost" or an address.
bool is_local_name(const std::string& host) {
  if (host.starts_with('[')) return true;
  const std::string name = without_port(host);
  return name == "localhost" || name.ends_with(".localhost") ||
         name.find_first_not_of("0123456789.") == name.npos;
}

}  // namespace

void Access::allow_origin(const std::string& origin) {
  // Browsers send it in lower case, with no slash at its end, and with no default port.
  std::string name = lower_case(origin);
  if (name.ends_with('/')) name.pop_back();
  if ((name.starts_with("http:") && name.ends_with(":80")) ||
      (name.starts_with("https:") && name.ends_with(":443"))) {
    name.erase(name.rfind(':'));
  }
  const std::size_t scheme_end = name.find("://");
  if (scheme_end == name.npos || !is_host(name.substr(0, scheme_end)) ||
      !is_host(name.substr(scheme_end + 3))) {
    throw UsageError("--allow-origin takes one site, such as http://localhost:3000, not " + origin);
  }
  origins.insert(name);
}

void Access::allow_host(const std::string& host) {
  if (!is_host(lower_case(host))) {
    throw UsageError("--allow-host takes one name, such as host.docker.internal, not " + host);
  }
  hosts.insert(without_port(host));
}

void Access::check(const Request& request) const {
  if (!key.empty()) {
    if (has_key(request, key)) return;
    throw HttpError(401, "invalid_api_key",
                    request.header("Authorization")
                        ? "the API key is wrong"
                        : "the API key is missing; send `Authorization: Bearer KEY`");
  }
  const std::string host = request.header("Host").value_or("");
  if (on_loopback && !is_local_name(host) && !hosts.contains(without_port(host))) {
    throw HttpError(403, "host_not_allowed",
                    "without an API key, the server answers only to localhost, to addresses, and "
                    "to names given with --allow-host");
  }
  const std::optional<std::string> origin = request.header("Origin");
  if (origin && *origin != "http://" + host && *origin != "https://" + host &&
      !origins.contains(*origin)) {
    throw HttpError(403, "origin_not_allowed",
                    "the pages of another site may use this server only with --allow-origin");
  }
}

bool Access::is_preflight(const Request& request) const {
  return request.method == "OPTIONS" && origins.contains(request.header("Origin").value_or(""));
}

Headers Access::cors_headers(const Request& request) const {
  const std::string origin = request.header("Origin").value_or("");
  if (!origins.contains(origin)) return {};
  Headers headers = {{"Access-Control-Allow-Origin", origin},
                     {"Access-Control-Expose-Headers", "Retry-After"},
                     {"Vary", "Origin"}};
  if (!is_preflight(request)) return headers;
  // OpenAI's clients send headers of their own.
  headers["Access-Control-Allow-Headers"] =
      request.header("Access-Control-Request-Headers").value_or("Authorization");
  headers["Access-Control-Allow-Methods"] = "GET, HEAD, POST";
  headers["Access-Control-Allow-Private-Network"] = "true";
  headers["Access-Control-Max-Age"] = "600";
  return headers;
}

}  // namespace shoal::cli::server
