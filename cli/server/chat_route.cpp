#include "server/chat_route.h"

#include <ctime>
#include <nlohmann/json.hpp>
#include <random>
#include <utility>

#include "base/error.h"
#include "progress.h"
#include "server/fields.h"

namespace shoal::cli::server {
namespace {

constexpr std::size_t max_chat_body = 4 << 20;

/// Writes the answer to one request: a whole object, or events as the text comes.
class Completion {
 public:
  Completion(const ChatRequest& request, Channel& channel) : request_(request), channel_(channel) {
    std::random_device random;
    common_ = {{"id", fmt::format("chatcmpl-{:08x}{:08x}{:08x}", random(), random(), random())},
               {"object", request.streams ? "chat.completion.chunk" : "chat.completion"},
               {"created", std::time(nullptr)},
               {"model", request.model->id}};
    if (request.prompt.dropped > 0) common_["dropped_messages"] = request.prompt.dropped;
  }

  void run() {
    Fields choices = Fields::array();
    for (int index = 0; index < request_.choices; ++index) choices.push_back(generate(index));
    const auto prompt_tokens = std::ssize(request_.prompt.tokens);
    const Fields usage = {{"prompt_tokens", prompt_tokens},
                          {"completion_tokens", generated_},
                          {"total_tokens", prompt_tokens + generated_},
                          {"prompt_tokens_details", {{"cached_tokens", cached_}}}};
    if (!request_.streams) return channel_.send(answer(choices, usage).dump() + "\n");
    if (request_.streams_usage) channel_.send(event(answer(Fields::array(), usage)));
    channel_.send("data: [DONE]\n\n");
  }

 private:
  [[nodiscard]] Fields answer(const Fields& choices, const Fields& usage) const {
    Fields fields = common_;
    fields["choices"] = choices;
    if (!usage.is_null() || request_.streams_usage) fields["usage"] = usage;
    return fields;
  }

  static Fields choice(int index, const char* key, const Fields& value, const Fields& reason) {
    return {{"index", index}, {key, value}, {"logprobs", nullptr}, {"finish_reason", reason}};
  }

  Fields generate(int index) {
    const auto chunk = [&](const Fields& delta, const Fields& reason = nullptr) {
      return event(answer(Fields::array({choice(index, "delta", delta, reason)}), nullptr));
    };
    // It waits for the first text, so that a failure before that still sets the status.
    std::string opening = chunk({{"role", "assistant"}, {"content", ""}});
    gpt::GenerateOptions options = request_.options;
    options.seed += index;
    const gpt::Generation result =
        request_.model->model.generate(request_.prompt.tokens, options, [&](std::string_view text) {
          // Sending nothing still finds out that the client has left.
          channel_.send(request_.streams ? std::exchange(opening, "") + chunk({{"content", text}})
                                         : "");
          return true;
        });
    generated_ += std::ssize(result.tokens) + (result.reached_end ? 1 : 0);
    if (index == 0) cached_ = result.cached_tokens;
    const char* reason = result.reached_end || result.reached_stop ? "stop" : "length";
    if (request_.streams) channel_.send(opening + chunk(Fields::object(), reason));
    const Fields message = {{"role", "assistant"}, {"content", result.text}, {"refusal", nullptr}};
    return choice(index, "message", message, reason);
  }

  const ChatRequest& request_;
  Channel& channel_;
  Fields common_;
  std::int64_t generated_ = 0;
  std::int64_t cached_ = 0;
};

}  // namespace

ChatModel load_chat_model(const std::string& name, const std::string& id, Precision precision) {
  const gpt::Model model = gpt::Model::load(gpt::download(name, download_progress()), precision);
  if (!model.is_chat()) fail("{} has no chat template, so it cannot serve chats", name);
  const gpt::Message empty{"user", ""};
  model.generate(model.chat_prompt({&empty, 1}).tokens, {.tokens = 2, .ignore_end = true});
  return {id, model};
}

Handler chat_handler(std::span<const ChatModel> models, WorkQueue& queue) {
  if (models.empty()) {
    throw HttpError(404, "model_not_found",
                    "no chat model is loaded; start the server with --chat-model");
  }
  const auto respond = [models, ticket = std::make_shared<Ticket>(queue)](Request& request) {
    const ChatRequest chat = read_chat_request(request.body, models);
    ticket->start([chat](Channel& channel) { Completion(chat, channel).run(); });
    const auto more = [place = ticket.get(), &request] { return place->receive(&request); };
    if (!chat.streams) return Response{"application/json", more().value_or("")};
    return Response{"text/event-stream", more().value_or(""), more};
  };
  return {respond, max_chat_body};
}

}  // namespace shoal::cli::server
