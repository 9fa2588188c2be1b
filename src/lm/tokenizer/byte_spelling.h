#pragma once

// A byte-level vocabulary spells each byte as a visible character: itself in Latin-1 if that is
// one, and otherwise the next from U+0100. A space is "Ġ".

#include <optional>
#include <string>
#include <string_view>

namespace shoal::gpt {

std::string spell_bytes(std::string_view bytes);

/// Nothing, if `text` has a character that spells no byte.
std::optional<std::string> read_spelled_bytes(std::string_view text);

}  // namespace shoal::gpt
