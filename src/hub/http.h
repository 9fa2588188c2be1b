#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace shoal {

/// GET requests over one reused connection, with the usual proxy and certificate variables.
class HttpClient {
 public:
  struct Response {
    long status = 0;
    std::string failure;  ///< why the transfer broke off; empty if it did not
    /// Whether that was the network's doing, and so may not happen again.
    bool dropped = false;
    std::map<std::string, std::string> headers;  ///< by their names in lower case
    std::optional<std::int64_t> retry_after;     ///< that header, in seconds from now

    [[nodiscard]] std::string header(const std::string& name) const {
      return headers.contains(name) ? headers.at(name) : "";
    }
  };

  /// Takes a piece of a successful response, which starts at `offset` in the resource. It
  /// returns whether it wants more.
  using Sink = std::function<bool(std::int64_t offset, std::string_view piece)>;

  /// A redirect to another host, port or scheme does not get `bearer_token`.
  HttpClient(const std::string& bearer_token, long stall_seconds);

  /// Asks for the bytes from `start` on. A server may send all of them instead.
  Response get(const std::string& url, std::int64_t start, const Sink& sink);

  /// Percent-encodes all but the slashes.
  std::string escape_path(std::string_view path);

 private:
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace shoal
