#include "server/service.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "server/digest.h"

namespace shoal::cli::server {
namespace {

constexpr std::string_view page_text =
#include "server_page.inc"
    ;

Handler answering(Response response) {
  return {[response = std::move(response)](Request&) { return response; }};
}

Handler answering(const Json& value) {
  return answering(Response{"application/json", to_line(value)});
}

/// The policy lets no script run but the page's own, and no other site frame it.
Response page() {
  constexpr std::string_view opening = "<script>";
  const std::size_t start = page_text.find(opening) + opening.size();
  const std::string_view script = page_text.substr(start, page_text.find("</script>") - start);
  Response response{"text/html; charset=utf-8", std::string(page_text)};
  response.headers["Content-Security-Policy"] = fmt::format(
      "default-src 'none'; script-src 'sha256-{}'; style-src 'unsafe-inline'; connect-src 'self'; "
      "img-src blob: data:; media-src blob:; frame-ancestors 'none'",
      base64(sha256(script)));
  return response;
}

Handler refusing_method(const char* allowed) {
  Response response =
      error_response({405, "method_not_allowed", fmt::format("this route takes {}", allowed)});
  response.headers["Allow"] = allowed;
  return answering(std::move(response));
}

void run_now(WorkQueue& queue, std::function<void(Channel&)> job) {
  Ticket ticket(queue);
  ticket.start(std::move(job));
  ticket.receive(nullptr);
}

}  // namespace

Service::Service(Settings settings)
    : settings_(std::move(settings)),
      speech_queue_(settings_.max_waiting),
      ocr_queue_(settings_.max_waiting),
      chat_queue_(settings_.max_waiting, settings_.chat.empty() ? 0 : settings_.parallel_chats) {
  run_now(speech_queue_, [&](Channel&) {
    speech::Options options;
    options.lexicon = settings_.lexicon;
    for (const SpeechModel& each : settings_.speech) std::ignore = each.model.say("1", options);
  });
  run_now(ocr_queue_, [&](Channel&) {
    constexpr int side = 32;
    const Image blank{side, side, std::vector<std::uint8_t>(3 * side * side, 255)};
    if (settings_.ocr) std::ignore = settings_.ocr->reader.read(blank);
  });
}

Handler Service::route(const Request& request) {
  const std::string& path = request.path;
  if (settings_.access.is_preflight(request)) return answering(Response{"text/plain", ""});
  if (path != "/" && path != "/health") settings_.access.check(request);

  if (path == "/v1/audio/speech" || path == "/v1/ocr") {
    if (request.method != "POST") return refusing_method("POST");
    if (path != "/v1/ocr")
      return speech_handler(settings_.speech, settings_.lexicon, speech_queue_);
    Handler handler = ocr_handler(settings_.ocr, ocr_queue_, settings_.max_upload);
    handler.if_too_large = "split the file, or start the server with a larger --max-upload";
    return handler;
  }
  if constexpr (SHOAL_HAS_LM) {
    if (path == "/v1/chat/completions") {
      if (request.method != "POST") return refusing_method("POST");
      return chat_handler(settings_.chat, chat_queue_);
    }
  }

  const auto read_only = [&](Handler handler) {
    const bool reads = request.method == "GET" || request.method == "HEAD";
    return reads ? std::move(handler) : refusing_method("GET, HEAD");
  };
  constexpr std::string_view one_model = "/v1/models/";
  if (path == "/") return read_only(answering(page()));
  if (path == "/health") return read_only(answering(health()));
  if (path == "/v1/audio/voices") return read_only(answering(voices()));
  if (path == "/v1/audio/models") return read_only(answering(speech_models()));
  if (path == "/v1/models") return read_only(answering(models()));
  if (path.starts_with(one_model))
    return read_only(answering(model(path.substr(one_model.size()))));
  throw HttpError(
      404, "unknown_url",
      fmt::format("there is no such route; the server has {}POST /v1/audio/speech, POST /v1/ocr, "
                  "GET /v1/models, GET /v1/audio/models, GET /v1/audio/voices and GET /health",
                  SHOAL_HAS_LM ? "POST /v1/chat/completions, " : ""));
}

Json Service::health() const {
  Json requests = {{"speech", speech_queue_.load()}, {"ocr", ocr_queue_.load()}};
  if (!settings_.chat.empty()) requests["chat"] = chat_queue_.load();
  return {{"status", "ok"}, {"requests", std::move(requests)}};
}

Json Service::describe_model(const std::string& id, std::string_view task) const {
  return {{"id", id},
          {"object", "model"},
          {"created", started_},
          {"owned_by", "shoal"},
          {"task", task}};
}

Json Service::models() const {
  Json entries = Json::array();
  for (const ChatModel& each : settings_.chat) entries.push_back(describe_model(each.id, "chat"));
  for (const SpeechModel& each : settings_.speech)
    entries.push_back(describe_model(each.id, "speech"));
  if (settings_.ocr) {
    entries.push_back(describe_model(settings_.ocr->id, "ocr"));
    entries.back()["max_upload_bytes"] = settings_.max_upload;
  }
  return {{"object", "list"}, {"data", std::move(entries)}};
}

Json Service::model(const std::string& id) const {
  const Json all = models();
  for (const Json& entry : all["data"]) {
    if (entry["id"] == id) return entry;
  }
  if (is_openai_model(id) && !settings_.speech.empty()) return describe_model(id, "speech");
  if (is_openai_chat_model(id) && !settings_.chat.empty()) return describe_model(id, "chat");
  throw HttpError(404, "model_not_found", "the model \"" + id + "\" is not loaded", "model");
}

/// In the form that Open WebUI reads.
Json Service::speech_models() const {
  Json entries = Json::array();
  for (const SpeechModel& each : settings_.speech) {
    entries.push_back({{"id", each.id}, {"name", each.id}});
  }
  return {{"models", std::move(entries)}};
}

Json Service::voices() const {
  Json entries = Json::array();
  Json names = Json::array();  // for Open WebUI
  for (const SpeechModel& each : settings_.speech) {
    for (const auto& [name, alias, language] : each.model.voices()) {
      entries.push_back({{"id", name},
                         {"alias", alias.empty() ? Json() : Json(alias)},
                         {"language", language},
                         {"model", each.id}});
      names.push_back({{"id", name}, {"name", name}});
    }
  }
  return {{"object", "list"}, {"data", std::move(entries)}, {"voices", std::move(names)}};
}

}  // namespace shoal::cli::server
