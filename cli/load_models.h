#pragma once

#include <shoal/ocr.h>

#include <filesystem>
#include <string>

namespace shoal::cli {

inline constexpr const char* default_speech_model = "en_US-ljspeech-medium";
inline constexpr const char* default_ocr_model = "ppocr-v6-small";

/// Downloads the model, unless it is local or cached. If the hub fails, the message ends with
/// `command_for_copy`, which uses one in "ppocr".
ocr::Reader load_reader(const std::string& model, Precision precision,
                        std::string_view command_for_copy);

}  // namespace shoal::cli
