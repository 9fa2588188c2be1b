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
  Gap gap = Gap::paragraph;   ///< before it
  bool starts_block = false;  ///< such as a heading, a list's item or a table's row
};

/// Cuts text into tokens, of a bounded length.
class Scanner {
 public:
  explicit Scanner(std::function<void(Token)> sink) : sink_(std::move(sink)) {}

  /// `from` and `to` are its place in the source.
  void add(char32_t character, Position from, Position to);
  void add_gap(Gap gap, bool starts_block);
  void end_token();

 private:
  std::function<void(Token)> sink_;
  Token token_;
  char32_t previous_ = 0;
  bool in_colour_code_ = false;
};

}  // namespace shoal::speech
