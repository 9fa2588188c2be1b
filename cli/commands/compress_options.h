#pragma once

// What compress, decompress and info share.

#include <shoal/codec.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <string>

#include "report.h"

namespace shoal::cli {

/// A GPU takes about a second to start and compile, in which each core gets through this much.
inline constexpr std::uintmax_t codec_bytes_per_core = std::uintmax_t{128} << 20U;

inline std::string lower_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char letter) {
    return static_cast<char>(std::tolower(letter));
  });
  return text;
}

/// Nothing, unless `text` is one number, with at most spaces around it.
template <class Number>
std::optional<Number> parse_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" +"), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  Number number{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || stop != text.data() + text.size()) return {};
  return number;
}

/// The fields that describe a stream.
Json stream_fields(const codec::Info& info, std::size_t stream_bytes);

}  // namespace shoal::cli
