#include "server/access.h"

#include <openssl/crypto.h>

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

/// A site can point any name of its own at this machine, and so become the server's origin. It
/// cannot own "localhost" or an address.
bool is_local_name(const std::string& host) {
  if (host.starts_with('[')) return true;
  const std::string name = lower_case(host.substr(0, host.find(':')));
  return name == "localhost" || name.ends_with(".localhost") ||
         name.find_first_not_of("0123456789.") == name.npos;
}

}  // namespace

void Access::check(const Request& request) const {
  if (!key.empty()) {
    if (has_key(request, key)) return;
    throw HttpError(401, "invalid_api_key",
                    "the API key is missing or wrong; send `Authorization: Bearer KEY`");
  }
  const std::string host = request.header("Host").value_or("");
  if (on_loopback && !is_local_name(host)) {
    throw HttpError(403, "host_not_allowed",
                    "without an API key, the server answers only to localhost and to addresses");
  }
  const std::optional<std::string> origin = request.header("Origin");
  if (origin && *origin != "http://" + host && *origin != "https://" + host) {
    throw HttpError(403, "origin_not_allowed", "the pages of other sites may not use this server");
  }
}

}  // namespace shoal::cli::server
