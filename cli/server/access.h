#pragma once

#include "server/http.h"

namespace shoal::cli::server {

/// Who may use the server. With a key, whoever has it. Without one, any program that can connect,
/// but not the pages of other sites, which a browser would let in on their behalf.
struct Access {
  /// Throws status 401 or 403.
  void check(const Request& request) const;

  std::string key;
  bool on_loopback = true;
};

}  // namespace shoal::cli::server
