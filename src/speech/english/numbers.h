#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace shoal::speech {

/// The value of up to 18 digits. Commas are passed over.
std::int64_t value_of(std::string_view digits);

/// These take no negative number.
std::string cardinal(std::int64_t number);
std::string ordinal(std::int64_t number);
std::string year(std::int64_t number);

/// "zero four two". Other characters are passed over.
std::string each_digit(std::string_view digits);

/// Reads each run of digits, and puts `separator` between them.
std::string digit_groups(std::string_view text, std::string (*read)(std::string_view),
                         std::string_view separator);

/// Reads "1,250", "3.14", ".5" and "007".
std::string decimal(std::string_view written);

}  // namespace shoal::speech
