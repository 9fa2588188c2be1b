#pragma once

// HTTP/1.1 through libmicrohttpd, with a thread for each connection.

#include <shoal/error.h>

#include <atomic>
#include <functional>
#include <map>
#include <optional>
#include <string>

struct MHD_Connection;
struct MHD_Daemon;

namespace shoal::cli::server {

/// An answer in the form of OpenAI's errors. Any other exception becomes status 500.
class HttpError : public Error {
 public:
  HttpError(int status, std::string code, const std::string& message, std::string param = "")
      : Error(message), status(status), code(std::move(code)), param(std::move(param)) {}

  int status;
  std::string code;
  std::string param;  ///< the field at fault, or empty
};

/// Unwinds work whose result nobody waits for.
struct ClientLeft {};

struct FormField {
  std::string filename;
  std::string value;
};

struct Request {
  [[nodiscard]] std::optional<std::string> header(const char* name) const;
  [[nodiscard]] std::optional<std::string> query(const char* name) const;
  /// Throws `ClientLeft`.
  void check_client() const;

  MHD_Connection* connection;
  std::string method;
  std::string path;
  std::string body = {};  ///< empty if it was multipart
  std::map<std::string, FormField> form = {};
};

using Headers = std::map<std::string, std::string>;

struct Response {
  std::string type;
  std::string body;
  /// If set, gives the pieces that follow `body`, then nothing. If it throws, the connection is
  /// cut, so that the client cannot take a part for the whole.
  std::function<std::optional<std::string>()> more = nullptr;
  Headers headers = {};
  int status = 200;
};

Response error_response(const HttpError& error);

struct Handler {
  /// It lives until the response is sent, or the client leaves.
  std::function<Response(Request&)> respond;
  std::size_t max_body = 128 << 10;
  const char* if_too_large = "send less at a time";  ///< the remedy, for the error's message
};

/// Chooses from the headers alone, so that the body of a refused request is never kept.
using Router = std::function<Handler(const Request&)>;

/// Headers for the answer to a request, even if it is an error.
using CommonHeaders = std::function<Headers(const Request&)>;

class HttpServer {
 public:
  /// Takes over `socket`, which is listening.
  HttpServer(int socket, Router router, CommonHeaders common_headers);
  ~HttpServer();
  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;

  /// Refuses new requests, and waits for those that were accepted.
  void drain();

 private:
  class Exchange;

  Router router_;
  CommonHeaders common_headers_;
  std::atomic<bool> draining_ = false;
  std::atomic<int> accepted_ = 0;
  MHD_Daemon* daemon_ = nullptr;
};

}  // namespace shoal::cli::server
