#include "server/http.h"

#include <microhttpd.h>

#include <charconv>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

#include "base/error.h"
#include "platform/os.h"
#include "report.h"

namespace shoal::cli::server {
namespace {

constexpr unsigned max_connections = 512;
constexpr unsigned idle_seconds = 60;
constexpr std::size_t block_bytes = 1 << 16;
constexpr std::size_t max_form_fields = 16;

/// Most clients read no answer until they have sent everything, so a refused body is skipped, up to
/// this much past its limit.
constexpr std::size_t max_skipped = std::size_t{256} << 20U;

void log_failure(const std::exception& error) {
  std::fputs(fmt::format("shoal: a request failed: {}\n", error.what()).c_str(), stderr);
}

/// While this lives, the connection cannot time out: it is the server that keeps the client
/// waiting.
class Working {
 public:
  explicit Working(MHD_Connection* connection) : connection_(connection) { set_timeout(0); }
  ~Working() { set_timeout(idle_seconds); }
  Working(const Working&) = delete;
  Working& operator=(const Working&) = delete;

 private:
  void set_timeout(unsigned seconds) {
    MHD_set_connection_option(connection_, MHD_CONNECTION_OPTION_TIMEOUT, seconds);
  }
  MHD_Connection* connection_;
};

std::optional<std::string> look_up(MHD_Connection* connection, MHD_ValueKind kind,
                                   const char* name) {
  const char* value = MHD_lookup_connection_value(connection, kind, name);
  return value == nullptr ? std::nullopt : std::optional<std::string>(value);
}

}  // namespace

Response error_response(const HttpError& error) {
  const char* type = error.status >= 500   ? "server_error"
                     : error.status == 429 ? "rate_limit_error"
                                           : "invalid_request_error";
  const Json fields = {{"message", error.what()},
                       {"type", type},
                       {"param", error.param.empty() ? Json() : Json(error.param)},
                       {"code", error.code}};
  Response response{
      .type = "application/json", .body = to_line({{"error", fields}}), .status = error.status};
  if (error.status == 429 || error.status == 503) response.headers["Retry-After"] = "1";
  if (error.status == 401) response.headers["WWW-Authenticate"] = "Bearer";
  return response;
}

std::optional<std::string> Request::header(const char* name) const {
  return look_up(connection, MHD_HEADER_KIND, name);
}

std::optional<std::string> Request::query(const char* name) const {
  return look_up(connection, MHD_GET_ARGUMENT_KIND, name);
}

void Request::check_client() const {
  const auto* info = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
  if (peer_has_left(info->connect_fd)) throw ClientLeft();
}

/// One request and its response. The library calls `begin` for the headers, `take` for each piece
/// of the body, and then `answer`.
class HttpServer::Exchange {
 public:
  Exchange(HttpServer& server, Request request) : server_(server), request_(std::move(request)) {}
  ~Exchange() { release(); }
  Exchange(const Exchange&) = delete;
  Exchange& operator=(const Exchange&) = delete;

  MHD_Result begin() {
    const std::string length = request_.header("Content-Length").value_or("");
    std::size_t declared = 0;
    std::from_chars(length.data(), length.data() + length.size(), declared);
    ++server_.accepted_;  // before the check, or `drain` might see neither
    accepted_ = true;
    attempt([&] {
      if (server_.draining_) throw HttpError(503, "shutting_down", "the server is shutting down");
      handler_ = server_.router_(request_);
      check_size(declared);
      if (request_.header("Content-Type").value_or("").starts_with("multipart/form-data")) {
        form_.reset(MHD_create_post_processor(request_.connection, block_bytes, on_field, this));
        if (!form_) refuse_form();
      }
    });
    const bool answer_now = request_.header("Expect") || declared > max_skipped;
    return !accepted_ && answer_now ? answer() : MHD_YES;
  }

  MHD_Result take(std::string_view piece) {
    received_ += piece.size();
    if (!accepted_) return received_ > handler_.max_body + max_skipped ? MHD_NO : MHD_YES;
    attempt([&] {
      check_size(received_);
      if (!form_) {
        request_.body += piece;
      } else if (MHD_post_process(form_.get(), piece.data(), piece.size()) == MHD_NO) {
        refuse_form();
      }
    });
    return MHD_YES;
  }

  MHD_Result answer() {
    if (accepted_) {
      const Working working(request_.connection);
      attempt([&] {
        if (form_ && MHD_destroy_post_processor(form_.release()) == MHD_NO) refuse_form();
        response_ = handler_.respond(request_);
      });
    }
    const std::unique_ptr<MHD_Response, decltype(&MHD_destroy_response)> reply(
        MHD_create_response_from_callback(response_.more ? MHD_SIZE_UNKNOWN : response_.body.size(),
                                          block_bytes, on_read, this, nullptr),
        MHD_destroy_response);
    if (!reply) return MHD_NO;
    response_.headers.insert({{"Content-Type", response_.type},
                              {"X-Content-Type-Options", "nosniff"},
                              {"Cache-Control", "no-store"}});
    response_.headers.merge(server_.common_headers_(request_));
    for (const auto& [name, value] : response_.headers) {
      MHD_add_response_header(reply.get(), name.c_str(), value.c_str());
    }
    return MHD_queue_response(request_.connection, response_.status, reply.get());
  }

 private:
  template <class Step>
  void attempt(const Step& step) {
    try {
      step();
      return;
    } catch (const HttpError& error) {
      response_ = error_response(error);
    } catch (const std::exception& error) {
      log_failure(error);
      response_ = error_response({500, "internal_error", error.what()});
    }
    release();
  }

  void release() {
    form_.reset();
    handler_.respond = nullptr;
    std::string().swap(request_.body);
    request_.form.clear();
    if (std::exchange(accepted_, false)) --server_.accepted_;
  }

  void check_size(std::size_t bytes) const {
    if (bytes <= handler_.max_body) return;
    const std::size_t kib = handler_.max_body >> 10U;
    const std::string limit =
        kib < 1024 ? fmt::format("{} KiB", kib) : fmt::format("{} MiB", kib >> 10U);
    throw HttpError(
        413, "request_too_large",
        fmt::format("the request is past the limit of {}; {}", limit, handler_.if_too_large));
  }

  [[noreturn]] static void refuse_form() {
    throw HttpError(400, "invalid_form",
                    "the multipart body is damaged, repeats a field, or has too many");
  }

  static MHD_Result on_field(void* self, MHD_ValueKind /*kind*/, const char* name,
                             const char* filename, const char* /*type*/, const char* /*encoding*/,
                             const char* data, std::uint64_t offset, std::size_t size) try {
    auto& form = static_cast<Exchange*>(self)->request_.form;
    FormField& field = form[name == nullptr ? "" : name];
    if (offset != field.value.size() || form.size() > max_form_fields) return MHD_NO;
    if (filename != nullptr) field.filename = filename;
    field.value.append(data, size);
    return MHD_YES;
  } catch (const std::bad_alloc&) {
    return MHD_NO;
  }

  static ssize_t on_read(void* self, std::uint64_t /*position*/, char* out, std::size_t room) {
    try {
      return static_cast<Exchange*>(self)->read(out, room);
    } catch (const std::exception& error) {
      log_failure(error);
      return MHD_CONTENT_READER_END_WITH_ERROR;
    } catch (const ClientLeft&) {
      return MHD_CONTENT_READER_END_WITH_ERROR;
    }
  }

  ssize_t read(char* out, std::size_t room) {
    while (sent_ == response_.body.size()) {
      const Working working(request_.connection);
      std::optional<std::string> piece = response_.more ? response_.more() : std::nullopt;
      if (!piece) return MHD_CONTENT_READER_END_OF_STREAM;
      response_.body = std::move(*piece);
      sent_ = 0;
    }
    const std::size_t count = response_.body.copy(out, room, sent_);
    sent_ += count;
    return static_cast<ssize_t>(count);
  }

  HttpServer& server_;
  Request request_;
  Handler handler_;
  Response response_;
  std::unique_ptr<MHD_PostProcessor, decltype(&MHD_destroy_post_processor)> form_{
      nullptr, MHD_destroy_post_processor};
  bool accepted_ = false;
  std::size_t received_ = 0;
  std::size_t sent_ = 0;  // of the response's current piece
};

HttpServer::HttpServer(int socket, Router router, CommonHeaders common_headers)
    : router_(std::move(router)), common_headers_(std::move(common_headers)) {
  const MHD_AccessHandlerCallback on_request = [](void* server, MHD_Connection* connection,
                                                  const char* path, const char* method,
                                                  const char* /*version*/, const char* data,
                                                  std::size_t* size, void** state) {
    try {
      auto* exchange = static_cast<Exchange*>(*state);
      if (exchange != nullptr) {
        return *size == 0 ? exchange->answer() : exchange->take({data, std::exchange(*size, 0)});
      }
      *state = exchange =
          new Exchange(*static_cast<HttpServer*>(server), {connection, method, path});
      return exchange->begin();
    } catch (...) {
      return MHD_NO;  // closes the connection
    }
  };
  const MHD_RequestCompletedCallback on_end = [](void*, MHD_Connection*, void** state,
                                                 MHD_RequestTerminationCode) {
    delete static_cast<Exchange*>(std::exchange(*state, nullptr));
  };
  daemon_ = MHD_start_daemon(
      MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD | MHD_USE_POLL | MHD_USE_ITC,
      0, nullptr, nullptr, on_request, this, MHD_OPTION_LISTEN_SOCKET, socket,
      MHD_OPTION_NOTIFY_COMPLETED, on_end, nullptr, MHD_OPTION_CONNECTION_LIMIT, max_connections,
      MHD_OPTION_CONNECTION_TIMEOUT, idle_seconds, MHD_OPTION_END);
  if (daemon_ == nullptr) fail("cannot start the HTTP server");
}

HttpServer::~HttpServer() { MHD_stop_daemon(daemon_); }

void HttpServer::drain() {
  draining_ = true;
  while (accepted_ > 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
}

}  // namespace shoal::cli::server
