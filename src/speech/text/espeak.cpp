#include "speech/text/espeak.h"

#include <algorithm>

#include "base/error_kinds.h"
#include "platform/shared_library.h"
#include "speech/text/regex.h"
#include "speech/text/unicode.h"

namespace shoal::speech {
namespace {

constexpr std::chrono::seconds patience(60);
constexpr std::size_t max_idle_processes = 16;

/// One line may be answered by several. These phonemes, which no word has, follow each request.
constexpr std::string_view end_of_request = "[[pktkpkpttkppktkkpt]]\n";

/// Starts the system's program, or else that of the Python package shoal-espeak.
std::unique_ptr<ChildProcess> start_program(const std::string& voice) {
  // It makes sound even when quiet. The highest plain rate halves that work.
  std::vector<std::string> words(
      {"espeak-ng", "-q", "--ipa", "--tie=^", "-b", "1", "-s", "449", "-v", voice});
  try {
    return std::make_unique<ChildProcess>(words);
  } catch (const SystemError& error) {
    const auto packaged = installed_file("../../shoal_espeak/espeak-ng");
    constexpr auto remedy =
        "Speech needs it for phonemes. Install it, as with `apt install espeak-ng`.";
    if (!packaged) throw SystemError(error.number(), fmt::format("{}\n{}", error.what(), remedy));
    words.front() = *packaged;
    words.push_back("--path=" + packaged->parent_path().string());
    return std::make_unique<ChildProcess>(words);
  }
}

}  // namespace

Espeak::Espeak(const std::string& language) : language_(language) {
  static const Regex name("[A-Za-z][A-Za-z0-9_-]{0,38}");
  if (!name.matches(language)) fail("\"{}\" is not a language, such as en-us", language);
  // Its plain Mandarin looks up a character's pinyin, and then reads that as English.
  static const Regex mandarin("(?i)cmn|zh|zh-cmn|zh-cn");
  const std::string voice = mandarin.matches(language) ? "cmn-latn-pinyin" : language;
  process_ = start_program(voice);
  process_->write(end_of_request);
}

std::string Espeak::read_line() {
  if (std::optional<std::string> line = process_->read_line(patience)) return *line;
  failed_ = true;
  if (!end_of_answer_.empty()) fail("espeak-ng has stopped answering");
  fail(
      "espeak-ng does not start with the language \"{}\"; `espeak-ng --voices` lists its languages",
      language_);
}

std::string Espeak::as_text(std::string text) {
  // Brackets would start phoneme input, and control characters commands.
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == '[' || c == ']'; }, ' ');
  return text;
}

std::string Espeak::as_phonemes(std::string_view mnemonics) {
  return fmt::format("[[{}]]", mnemonics);
}

std::u32string Espeak::transcribe(const std::string& clause) {
  while (end_of_answer_.empty()) end_of_answer_ = read_line();
  process_->write(fmt::format("{}\n{}", clause, end_of_request));
  std::string answer = read_line();
  for (std::string line; (line = read_line()) != end_of_answer_;) answer += " " + line;

  // A foreign word comes between the names of two languages: "(en)wiːkˈɛnd(fr)".
  static const Regex all_foreign(R"( *\(([^)]*)\)[^(]*(?:\([^)]*\) *\(\1\)[^(]*)*\([^)]*\) *$)");
  const std::optional<Match> foreign = all_foreign.match_at(answer);
  fallback_ = foreign ? (*foreign)[1] : "";
  std::erase(fallback_, static_cast<char>(tie));
  static const Regex unwanted(R"(\([^)]*\)|^ +| +$| +(?= ))");
  return to_utf32(unwanted.replace(answer, ""));
}

std::shared_ptr<Espeak> EspeakPool::borrow(const std::string& language) {
  std::unique_ptr<Espeak> espeak;
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_, [](const auto& idle) { return !idle.second->is_usable(); });
    if (auto idle = idle_.extract(language)) espeak = std::move(idle.mapped());
  }
  if (!espeak) espeak = std::make_unique<Espeak>(language);
  return {espeak.release(), [this](Espeak* returned) {
            std::unique_ptr<Espeak> owned(returned);
            if (forked_amid_work()) return;
            const std::scoped_lock lock(mutex_);
            if (!returned->is_usable() || idle_.size() >= max_idle_processes) return;
            idle_.emplace(returned->language(), std::move(owned));
          }};
}

}  // namespace shoal::speech
