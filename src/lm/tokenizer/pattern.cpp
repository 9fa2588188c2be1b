#include "lm/tokenizer/pattern.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <string>

#include "base/error.h"

namespace shoal::gpt {
namespace {

/// The files are written for Oniguruma, whose \s leaves out U+180E, as Unicode does.
std::string with_unicode_spaces(std::string_view expression) {
  std::string result;
  while (!expression.empty()) {
    const std::string_view token = expression.substr(0, expression.front() == '\\' ? 2 : 1);
    expression.remove_prefix(token.size());
    result += token == R"(\s)"   ? R"(\p{White_Space})"
              : token == R"(\S)" ? R"(\P{White_Space})"
                                 : token;
  }
  return result;
}

}  // namespace

struct Pattern::Compiled {
  std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code;
};

Pattern::Pattern(std::string_view expression) {
  const std::string source = with_unicode_spaces(expression);
  int error = 0;
  PCRE2_SIZE offset = 0;
  Compiled compiled{
      {pcre2_compile(reinterpret_cast<PCRE2_SPTR>(source.c_str()), source.size(),
                     PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C, &error,
                     &offset, nullptr),
       pcre2_code_free}};
  // PCRE2 would take Oniguruma's intersection of classes for two ampersands.
  if (!compiled.code || source.find("&&") != source.npos) {
    unsupported("it splits words by the pattern {}", expression);
  }
  pcre2_jit_compile(compiled.code.get(), PCRE2_JIT_COMPLETE);  // if this fails, it is interpreted
  compiled_ = std::make_shared<Compiled>(std::move(compiled));
}

void Pattern::split(std::string_view text, const TextSink& sink) const {
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(
      pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!match) throw std::bad_alloc();
  const PCRE2_SIZE* ends = pcre2_get_ovector_pointer(match.get());
  for (std::size_t at = 0; at < text.size(); at = ends[1]) {
    const int status =
        pcre2_match(compiled_->code.get(), reinterpret_cast<PCRE2_SPTR>(text.data()), text.size(),
                    at, PCRE2_NO_UTF_CHECK | PCRE2_NOTEMPTY, match.get(), nullptr);
    if (status == PCRE2_ERROR_NOMATCH) return sink(text.substr(at));
    if (status < 0) fail("the tokeniser's pattern takes too long to split this text into words");
    if (ends[0] > at) sink(text.substr(at, ends[0] - at));
    sink(text.substr(ends[0], ends[1] - ends[0]));
  }
}

}  // namespace shoal::gpt
