#pragma once

// espeak-ng is GPL, so it runs as a program of its own and is never linked.

#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "platform/os.h"

namespace shoal::speech {

/// Joins the letters of one sound, as in "a^ɪ".
inline constexpr char32_t tie = '^';

/// A running espeak-ng.
class Espeak {
 public:
  /// It reads a line of 1000 bytes at a time, and breaks a clause at about 700.
  static constexpr std::size_t max_clause_bytes = 600;

  explicit Espeak(const std::string& language);

  /// A clause is made of these. Text stays text, whatever it holds.
  static std::string as_text(std::string text);
  static std::string as_phonemes(std::string_view mnemonics);

  /// The IPA of a clause, with stress marks, ties, and spaces between most words.
  std::u32string transcribe(const std::string& clause);
  /// The language in which it read all of the last clause, if that was not its own.
  [[nodiscard]] const std::string& fallback() const { return fallback_; }

  [[nodiscard]] const std::string& language() const { return language_; }
  [[nodiscard]] bool is_usable() const { return !failed_ && !process_->is_inherited(); }

 private:
  std::string read_line();

  std::string language_;
  std::unique_ptr<ChildProcess> process_;
  std::string end_of_answer_;
  std::string fallback_;
  bool failed_ = false;
};

/// Keeps idle processes, because starting one takes as long as a GPU takes for a sentence.
class EspeakPool {
 public:
  /// The process comes back when the last copy of the pointer is gone. The pool must outlive it.
  std::shared_ptr<Espeak> borrow(const std::string& language);

 private:
  ForkAware<std::mutex> mutex_;
  std::multimap<std::string, std::unique_ptr<Espeak>> idle_;
};

}  // namespace shoal::speech
