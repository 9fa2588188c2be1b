#include "text/encoding.h"

#include <array>
#include <utility>

#include "base/context.h"
#include "platform/files.h"
#include "text/utf8.h"

namespace shoal {

/// UTF-16 or UTF-32, in one byte order. The mark is one code unit.
struct WideEncoding {
  std::string_view name;
  std::string_view mark;
  bool big_endian;

  [[nodiscard]] char32_t unit_at(std::string_view bytes, std::size_t at) const {
    char32_t unit = 0;
    for (std::size_t i = 0; i < mark.size(); ++i) {
      unit = unit << 8U |
             static_cast<unsigned char>(bytes[at + (big_endian ? i : mark.size() - 1 - i)]);
    }
    return unit;
  }
};

namespace {

constexpr std::size_t longest_mark = 4;

const WideEncoding* marked_encoding(std::string_view bytes) {
  // UTF-32LE's mark begins with UTF-16LE's, so it comes first.
  static constexpr auto encodings = std::to_array<WideEncoding>({
      {"UTF-32LE", {"\xFF\xFE\0\0", 4}, false},
      {"UTF-32BE", {"\0\0\xFE\xFF", 4}, true},
      {"UTF-16LE", "\xFF\xFE", false},
      {"UTF-16BE", "\xFE\xFF", true},
  });
  for (const WideEncoding& encoding : encodings) {
    if (bytes.starts_with(encoding.mark)) return &encoding;
  }
  return nullptr;
}

bool is_high_surrogate(char32_t unit) { return unit >= 0xD800 && unit < 0xDC00; }
bool is_low_surrogate(char32_t unit) { return unit >= 0xDC00 && unit < 0xE000; }

}  // namespace

std::string TextDecoder::write(std::string_view bytes) { return decode(bytes, false); }

std::string TextDecoder::finish() { return decode("", true); }

std::string TextDecoder::decode(std::string_view bytes, bool is_last) {
  held_ += bytes;
  if (!started_) {
    if (held_.size() < longest_mark && !is_last) return "";
    started_ = true;
    encoding_ = marked_encoding(held_);
    if (encoding_ != nullptr) held_.erase(0, encoding_->mark.size());
  }
  return encoding_ != nullptr ? convert(is_last) : std::exchange(held_, "");
}

std::string TextDecoder::convert(bool is_last) {
  const auto refuse = [&] {
    fail("the text is marked as {}, but is damaged or cut off", encoding_->name);
  };
  const std::size_t width = encoding_->mark.size();
  std::string text;
  std::size_t at = 0;
  for (; at + width <= held_.size(); at += width) {
    char32_t character = encoding_->unit_at(held_, at);
    if (width == 2 && is_high_surrogate(character)) {
      if (at + 2 * width > held_.size()) break;
      at += width;
      const char32_t low = encoding_->unit_at(held_, at);
      if (!is_low_surrogate(low)) refuse();
      character = 0x10000 + ((character - 0xD800) << 10U) + (low - 0xDC00);
    }
    if (!is_scalar_value(character)) refuse();
    text += to_utf8({&character, 1});
  }
  held_.erase(0, at);
  if (is_last && !held_.empty()) refuse();
  return text;
}

std::string decode_text(std::string bytes) {
  if (marked_encoding(bytes) == nullptr) {
    constexpr std::string_view utf8_mark = "\xEF\xBB\xBF";
    if (bytes.starts_with(utf8_mark)) bytes.erase(0, utf8_mark.size());
    return bytes;
  }
  TextDecoder decoder;
  std::string text = decoder.write(bytes);
  text += decoder.finish();
  return text;
}

std::string read_text_file(const std::filesystem::path& path, std::int64_t most_bytes) {
  std::string bytes = read_file(path, most_bytes);
  return in_context(path.string(), [&] { return decode_text(std::move(bytes)); });
}

}  // namespace shoal
