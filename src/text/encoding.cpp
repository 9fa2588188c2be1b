#include "text/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <array>
#include <utility>

#include "base/context.h"
#include "platform/files.h"

namespace shoal {
namespace {

constexpr std::size_t longest_mark = 4;

/// The encoding that a mark at the start of `bytes` names, and the mark's length.
std::pair<std::string_view, std::int32_t> marked_encoding(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  std::int32_t length = 0;
  const auto size = static_cast<std::int32_t>(std::min(bytes.size(), longest_mark));
  const char* name = ucnv_detectUnicodeSignature(bytes.data(), size, &length, &status);
  return {name != nullptr ? name : "UTF-8", length};
}

}  // namespace

std::string TextDecoder::write(std::string_view bytes) { return decode(bytes, false); }

std::string TextDecoder::finish() { return decode("", true); }

std::string TextDecoder::decode(std::string_view bytes, bool is_last) {
  if (started_) return converter_ ? convert(bytes, is_last) : std::string(bytes);
  start_ += bytes;
  if (start_.size() < longest_mark && !is_last) return "";
  started_ = true;
  std::string start = std::move(start_);
  const auto [encoding, mark_length] = marked_encoding(start);
  if (encoding == "UTF-8") return start;
  UErrorCode status = U_ZERO_ERROR;
  converter_.reset(ucnv_open(std::string(encoding).c_str(), &status), ucnv_close);
  ucnv_setToUCallBack(converter_.get(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr,
                      &status);
  if (U_FAILURE(status)) unsupported("{} text is not supported; save it as UTF-8", encoding);
  return convert(std::string_view(start).substr(mark_length), is_last);
}

std::string TextDecoder::convert(std::string_view bytes, bool is_last) {
  std::string text;
  const char* next = bytes.data();
  UErrorCode status = U_BUFFER_OVERFLOW_ERROR;
  while (status == U_BUFFER_OVERFLOW_ERROR) {
    std::array<char16_t, 4096> units;
    char16_t* end = units.data();
    status = U_ZERO_ERROR;
    ucnv_toUnicode(converter_.get(), &end, units.data() + units.size(), &next,
                   bytes.data() + bytes.size(), nullptr, static_cast<UBool>(is_last), &status);
    held_.append(units.data(), end);
    // A full buffer may end between the halves of a surrogate pair.
    const std::size_t whole = held_.size() - (!held_.empty() && U16_IS_LEAD(held_.back()) ? 1 : 0);
    icu::UnicodeString(held_.data(), static_cast<std::int32_t>(whole)).toUTF8String(text);
    held_.erase(0, whole);
  }
  if (U_FAILURE(status)) {
    status = U_ZERO_ERROR;
    fail("the text is marked as {}, but is damaged or cut off",
         ucnv_getName(converter_.get(), &status));
  }
  return text;
}

std::string decode_text(std::string bytes) {
  if (const auto [encoding, mark_length] = marked_encoding(bytes); encoding == "UTF-8") {
    bytes.erase(0, mark_length);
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
