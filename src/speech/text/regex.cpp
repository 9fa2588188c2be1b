#include "speech/text/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>

#include "base/error.h"
#include "text/utf8.h"

namespace shoal::speech {
namespace {

template <class T>
using Owned = std::unique_ptr<T, void (*)(T*)>;

/// PCRE2 may refuse a null pointer, even with no length.
PCRE2_SPTR units_of(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

[[noreturn]] void fail_pcre2(int code) {
  std::array<PCRE2_UCHAR, 256> message = {};
  pcre2_get_error_message(code, message.data(), message.size());
  fail("a regular expression fails: {}", reinterpret_cast<const char*>(message.data()));
}

/// Spells out \w and \b as UTS #18 defines them. PCRE2's own take "²" for part of a word, and a
/// combining accent for none.
std::string with_unicode_words(std::string_view pattern) {
  constexpr std::string_view word = R"(\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\x{200C}\x{200D})";
  std::string result;
  bool in_class = false;
  while (!pattern.empty()) {
    const std::string_view token = pattern.substr(0, pattern.front() == '\\' ? 2 : 1);
    pattern.remove_prefix(token.size());
    if (token == "[" || token == "]") in_class = token == "[";
    if (token == R"(\w)") {
      result += in_class ? std::string(word) : fmt::format("[{}]", word);
    } else if (token == R"(\b)") {
      result += fmt::format("(?(?<=[{0}])(?![{0}])|(?=[{0}]))", word);
    } else {
      result += token;
    }
  }
  return result;
}

/// PCRE2 needs UTF-8. If `text` is not, this is a copy with ASCII's "substitute" for each bad byte,
/// which keeps the offsets.
std::optional<std::string> with_bad_bytes_masked(std::string_view text) {
  std::optional<std::string> masked;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    if (static_cast<unsigned char>(text[start]) < 0x80) {
      ++end;
    } else if (!next_character(text, end)) {
      if (!masked) masked = text;
      masked->replace(start, end - start, end - start, '\x1A');
    }
  }
  return masked;
}

}  // namespace

struct Regex::Compiled {
  explicit Compiled(std::string_view pattern) {
    const Owned<pcre2_compile_context> context(pcre2_compile_context_create(nullptr),
                                               pcre2_compile_context_free);
    if (!context) throw std::bad_alloc();
    pcre2_set_newline(context.get(), PCRE2_NEWLINE_ANY);
    const std::string source = with_unicode_words(pattern);
    int error = 0;
    PCRE2_SIZE offset = 0;
    code.reset(pcre2_compile(units_of(source), source.size(), PCRE2_UTF | PCRE2_UCP, &error,
                             &offset, context.get()));
    if (!code) fail_pcre2(error);
  }

  [[nodiscard]] std::optional<Match> search(std::string_view text, std::size_t at,
                                            std::uint32_t options) const {
    const Owned<pcre2_match_data> found(pcre2_match_data_create_from_pattern(code.get(), nullptr),
                                        pcre2_match_data_free);
    if (!found) throw std::bad_alloc();
    const std::optional<std::string> masked = with_bad_bytes_masked(text);
    const int groups = pcre2_match(code.get(), units_of(masked ? *masked : text), text.size(), at,
                                   options | PCRE2_NO_UTF_CHECK, found.get(), nullptr);
    if (groups == PCRE2_ERROR_NOMATCH) return std::nullopt;
    if (groups < 0) fail_pcre2(groups);
    Match match(pcre2_get_ovector_count(found.get()));
    const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(found.get());
    for (int group = 0; group < groups; ++group, ends += 2) {
      if (ends[0] != PCRE2_UNSET) match[group] = text.substr(ends[0], ends[1] - ends[0]);
    }
    return match;
  }

  Owned<pcre2_code> code{nullptr, pcre2_code_free};
};

Regex::Regex(std::string_view pattern) : compiled_(std::make_shared<Compiled>(pattern)) {}

std::optional<Match> Regex::match_at(std::string_view text, std::size_t at) const {
  return compiled_->search(text, at, PCRE2_ANCHORED);
}

bool Regex::matches(std::string_view whole) const {
  return compiled_->search(whole, 0, PCRE2_ANCHORED | PCRE2_ENDANCHORED).has_value();
}

bool Regex::is_in(std::string_view text) const { return compiled_->search(text, 0, 0).has_value(); }

std::string Regex::replace(std::string_view text, std::string_view replacement) const {
  constexpr std::uint32_t options =
      PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH;
  const std::string subject = repair_utf8(text);
  std::string result(subject.size() + 1, '\0');
  while (true) {
    PCRE2_SIZE length = result.size();
    const int status =
        pcre2_substitute(compiled_->code.get(), units_of(subject), subject.size(), 0, options,
                         nullptr, nullptr, units_of(replacement), replacement.size(),
                         reinterpret_cast<PCRE2_UCHAR*>(result.data()), &length);
    const bool needs_room = status == PCRE2_ERROR_NOMEMORY && length > result.size();
    if (status < 0 && !needs_room) fail_pcre2(status);
    result.resize(length);
    if (!needs_room) return result;
  }
}

}  // namespace shoal::speech
