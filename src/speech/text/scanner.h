#pragma once

#include <shoal/speech.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace shoal::speech {

/// Decodes text that arrives in pieces, and throws where it is not UTF-8.
class Decoder {
 public:
  /// Gets each character, with its bytes.
  using Sink = std::function<void(char32_t, std::string_view)>;

  void write(std::string_view bytes, const Sink& sink);
  void finish() const;

  /// Of the character that the sink has, else of the end.
  [[nodiscard]] Position position() const { return position_; }

 private:
  [[noreturn]] void refuse(unsigned char byte) const;

  std::string held_;
  Position position_;
  std::int64_t line_ = 1;
};

enum class Gap : std::uint8_t { none, space, line, paragraph };

/// A run of text between spaces.
struct Token {
  std::string text;
  Position from;
  Position to;
  Gap gap = Gap::paragraph;  ///< before it
};

/// Cuts text into tokens, of a bounded length.
class Scanner {
 public:
  explicit Scanner(std::function<void(Token)> sink) : sink_(std::move(sink)) {}

  void write(std::string_view bytes);
  void finish();

 private:
  void add(char32_t character, std::string_view bytes);
  void end_token();

  std::function<void(Token)> sink_;
  Decoder decoder_;
  Token token_;
  char32_t previous_ = 0;
  bool in_colour_code_ = false;
};

}  // namespace shoal::speech
