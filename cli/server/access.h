#pragma once

#include <set>

#include "server/http.h"

namespace shoal::cli::server {

/// Who may use the server. With a key, whoever has it. Without one, any program that can connect,
/// but not the pages of other sites, which a browser would let in on their behalf.
struct Access {
  /// Each throws `UsageError` for a name of the wrong form.
  void allow_origin(const std::string& origin);
  void allow_host(const std::string& host);

  /// Throws status 401 or 403.
  void check(const Request& request) const;

  /// Whether a browser is asking what an allowed site may send. Such a request has no key.
  [[nodiscard]] bool is_preflight(const Request& request) const;
  /// The CORS headers that let an allowed site read the answer.
  [[nodiscard]] Headers cors_headers(const Request& request) const;

  std::string key;
  bool on_loopback = true;
  std::set<std::string> origins = {};
  std::set<std::string> hosts = {};
};

}  // namespace shoal::cli::server
