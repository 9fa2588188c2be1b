#pragma once

#include "server/chat_request.h"
#include "server/work_queue.h"

namespace shoal::cli::server {

/// Generates a little, so that a model that cannot chat fails now.
ChatModel load_chat_model(const std::string& name, const std::string& id, Precision precision);

/// POST /v1/chat/completions. The model decodes the jobs of the queue's threads in one batch.
Handler chat_handler(std::span<const ChatModel> models, WorkQueue& queue);

}  // namespace shoal::cli::server
