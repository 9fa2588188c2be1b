#pragma once

#include <ctime>

#include "report.h"
#include "server/access.h"
#include "server/chat_route.h"
#include "server/ocr_route.h"
#include "server/speech_route.h"

namespace shoal::cli::server {

/// The routes, and the models behind them. No request can load another.
class Service {
 public:
  struct Settings {
    std::vector<SpeechModel> speech;
    std::optional<OcrModel> ocr;
    Access access;
    int max_waiting = 0;
    std::size_t max_upload = 0;
    std::vector<ChatModel> chat = {};
    int parallel_chats = 0;
    speech::Lexicon lexicon = {};
  };

  /// Runs each model once, so that a broken one fails now and not at the first request.
  explicit Service(Settings settings);

  Handler route(const Request& request);
  [[nodiscard]] const Access& access() const { return settings_.access; }

 private:
  [[nodiscard]] Json health() const;
  [[nodiscard]] Json describe_model(const std::string& id, std::string_view task) const;
  [[nodiscard]] Json models() const;
  [[nodiscard]] Json model(const std::string& id) const;
  [[nodiscard]] Json speech_models() const;
  [[nodiscard]] Json voices() const;

  Settings settings_;
  std::time_t started_ = std::time(nullptr);
  WorkQueue speech_queue_;
  WorkQueue ocr_queue_;
  WorkQueue chat_queue_;
};

}  // namespace shoal::cli::server
