#pragma once

// The loaders behind `open_family`, and what they share.

#include <nlohmann/json_fwd.hpp>

#include "speech/models/family.h"

namespace shoal::speech {

using Json = nlohmann::json;

std::unique_ptr<Family> open_piper(const std::filesystem::path& network, const Json& config);
std::unique_ptr<Family> open_kitten(const std::filesystem::path& folder, const Json& config);
std::unique_ptr<Family> open_kokoro(const Json& tokenizer,
                                    const std::filesystem::path& voice_folder);

/// Kitten's and Kokoro's voices are tables of styles, with a row for each length of chunk.
inline constexpr std::int64_t style_width = 256;
using StyleTable = std::vector<float>;

/// The weighted mean of the tables that `table_of` gives.
StyleTable mix_styles(const std::vector<Share>& mix,
                      const std::function<StyleTable(std::size_t voice)>& table_of);

/// The inputs of a StyleTTS 2 network. A row past the table's end is its last.
std::map<std::string, Array> style_inputs(const Tokens& tokens, const StyleTable& styles,
                                          std::size_t row, float speed);

/// Moves the voice of that name or alias, if there is one, to the front.
void make_default(std::vector<Voice>& voices, std::string_view name);

}  // namespace shoal::speech
