#pragma once

#include <shoal/speech.h>

#include <span>

namespace shoal::cli::server {

struct SpeechModel {
  std::string id;
  speech::Model model;
};

struct Speaker {
  const speech::Model* model;
  std::string voice;
};

bool is_openai_model(std::string_view name);

/// Resolves a request's names, which may be OpenAI's or empty, among the `models` that are loaded.
/// Throws status 404 for another model. An unknown voice is left for the model to refuse.
Speaker choose_speaker(std::span<const SpeechModel> models, const std::string& model,
                       const std::string& voice);

}  // namespace shoal::cli::server
