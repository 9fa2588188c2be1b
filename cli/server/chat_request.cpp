#include "server/chat_request.h"

#include <climits>
#include <nlohmann/json.hpp>
#include <random>

#include "base/error_kinds.h"
#include "lm/chat/context_exceeded.h"
#include "server/fields.h"
#include "server/http.h"

namespace shoal::cli::server {
namespace {

constexpr int max_choices = 16;
constexpr std::size_t max_stops = 16;
constexpr std::size_t max_stop_bytes = 1024;

const ChatModel& chat_model_of(const Fields& fields, std::span<const ChatModel> models) {
  const std::string id = text_field(fields, "model");
  const auto found = std::ranges::find(models, id, &ChatModel::id);
  if (found != models.end()) return *found;
  if (id.empty() || is_openai_chat_model(id)) return models.front();
  throw HttpError(
      404, "model_not_found",
      fmt::format(R"(the model "{}" is not loaded, but "{}" is)", id, models.front().id), "model");
}

/// Ignoring one of these would give an answer of another kind than the client expects.
void refuse_other_features(const Fields& fields) {
  const auto refuse_if = [](bool is_asked, const char* name) {
    if (!is_asked) return;
    throw HttpError(400, "unsupported_parameter", fmt::format("{} is not supported", name), name);
  };
  refuse_if(flag_field(fields, "logprobs"), "logprobs");
  const bool forbids_tools = is_given(fields, "tool_choice") && fields["tool_choice"] == "none";
  refuse_if(is_given(fields, "tools") && !fields["tools"].empty() && !forbids_tools, "tools");
  for (const char* name : {"functions", "logit_bias", "audio"}) {
    refuse_if(is_given(fields, name) && !fields[name].empty(), name);
  }
  refuse_if(is_given(fields, "response_format") &&
                text_field(fields["response_format"], "type") != "text",
            "response_format");
}

/// A string, or a list of text parts.
std::string content_of(const Fields& message, const std::string& field) {
  if (!is_given(message, "content")) refuse(field, field + " is required");
  const Fields& content = message["content"];
  if (content.is_string()) return content;
  if (!content.is_array()) refuse(field, field + " must be a string, or a list of text parts");
  std::string text;
  for (const Fields& part : content) {
    if (!is_given(part, "text") || !part["text"].is_string()) {
      refuse(field, field + " has a part that is not text, and the model reads only text");
    }
    text += (&part == &content.front() ? "" : "\n") + part["text"].get<std::string>();
  }
  return text;
}

std::vector<gpt::Message> messages_of(const Fields& fields) {
  if (!is_given(fields, "messages") || !fields["messages"].is_array() ||
      fields["messages"].empty()) {
    refuse("messages", "messages must be a list of at least one message");
  }
  std::vector<gpt::Message> messages;
  for (const Fields& message : fields["messages"]) {
    const std::string field = fmt::format("messages[{}]", messages.size());
    std::string role =
        is_given(message, "role") && message["role"].is_string() ? message["role"] : "";
    if (role == "developer") role = "system";
    if (role != "system" && role != "user" && role != "assistant") {
      refuse(field + ".role", field + ".role must be system, developer, user or assistant");
    }
    messages.push_back({role, content_of(message, field + ".content")});
  }
  return messages;
}

std::vector<std::string> stops_of(const Fields& fields) {
  std::vector<std::string> stops;
  if (!is_given(fields, "stop")) return stops;
  // A lone string is a range of itself.
  for (const Fields& stop : fields["stop"]) {
    if (!stop.is_string() || fields["stop"].is_object() || fields["stop"].size() > max_stops ||
        stop.get_ref<const std::string&>().size() > max_stop_bytes) {
      refuse("stop", fmt::format("stop must be a string of up to {} bytes, or a list of up to {}",
                                 max_stop_bytes, max_stops));
    }
    if (stop != "") stops.push_back(stop);
  }
  return stops;
}

std::uint64_t seed_of(const Fields& fields) {
  if (!is_given(fields, "seed")) return std::random_device()();
  if (!fields["seed"].is_number_integer()) refuse("seed", "seed must be a whole number");
  return fields["seed"].get<std::uint64_t>();
}

gpt::GenerateOptions sampling_of(const Fields& fields) {
  gpt::GenerateOptions options;
  const auto read = [&](const char* name, double& value, double low, double high) {
    value = number_field(fields, name, low, high).value_or(value);
  };
  read("temperature", options.temperature, 0, 2);
  read("top_p", options.top_p, 0, 1);
  read("min_p", options.min_p, 0, 1);
  read("presence_penalty", options.presence_penalty, -2, 2);
  read("frequency_penalty", options.frequency_penalty, -2, 2);
  read("repetition_penalty", options.repetition_penalty, 0.01, 100);
  // Clients of vLLM send -1 for all.
  options.top_k = std::max(integer_field(fields, "top_k", -1, INT_MAX).value_or(options.top_k), 0);
  options.ignore_end = flag_field(fields, "ignore_eos");
  options.stop = stops_of(fields);
  options.seed = seed_of(fields);
  return options;
}

ChatTurn turn_of(const Fields& fields, const gpt::Model& model) {
  const char* limit =
      is_given(fields, "max_completion_tokens") ? "max_completion_tokens" : "max_tokens";
  const std::optional<int> tokens = integer_field(fields, limit, 1, INT_MAX);
  const std::vector<gpt::Message> messages = messages_of(fields);
  try {
    return next_turn(model, messages, tokens);
  } catch (const gpt::ContextExceeded& error) {
    throw HttpError(400, "context_length_exceeded", error.what(), "messages");
  } catch (const MachineError&) {
    throw;
  } catch (const Error& error) {
    refuse("messages", error.what());
  }
}

}  // namespace

ChatRequest read_chat_request(const std::string& body, std::span<const ChatModel> models) {
  const Fields fields = parse_fields(body);
  ChatRequest request;
  request.model = &chat_model_of(fields, models);
  refuse_other_features(fields);
  request.options = sampling_of(fields);
  request.choices = integer_field(fields, "n", 1, max_choices).value_or(1);
  request.streams = flag_field(fields, "stream");
  request.streams_usage =
      is_given(fields, "stream_options") && flag_field(fields["stream_options"], "include_usage");
  ChatTurn turn = turn_of(fields, request.model->model);
  request.prompt = std::move(turn.prompt);
  request.options.tokens = turn.most_tokens;
  return request;
}

}  // namespace shoal::cli::server
