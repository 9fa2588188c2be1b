#pragma once

// The body of POST /v1/chat/completions.

#include "chat_turn.h"

namespace shoal::cli::server {

struct ChatModel {
  std::string id;
  gpt::Model model;
};

/// Programs name one of OpenAI's models, which stands for the first of the server's.
inline bool is_openai_chat_model(std::string_view id) { return id.starts_with("gpt-"); }

struct ChatRequest {
  const ChatModel* model = nullptr;
  gpt::ChatPrompt prompt;
  gpt::GenerateOptions options;
  int choices = 1;
  bool streams = false;
  bool streams_usage = false;
};

/// Throws `HttpError`. `models` is not empty.
ChatRequest read_chat_request(const std::string& body, std::span<const ChatModel> models);

}  // namespace shoal::cli::server
