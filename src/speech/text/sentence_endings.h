#pragma once

#include <cstdint>
#include <string_view>

namespace shoal::speech {

/// Whether a sentence ends after a token, which may depend on the next one.
enum class Ending : std::uint8_t { never, before_opener, before_no_date, before_capital, always };

/// `previous` is the token before it in its sentence, if any.
Ending ending_of(std::string_view previous, std::string_view token, std::string_view language);

bool starts_sentence(Ending ending, std::string_view next);

}  // namespace shoal::speech
