#pragma once

#include "server/speakers.h"
#include "server/work_queue.h"

namespace shoal::cli::server {

/// POST /v1/audio/speech
Handler speech_handler(std::span<const SpeechModel> models, const speech::Lexicon& lexicon,
                       WorkQueue& queue);

}  // namespace shoal::cli::server
