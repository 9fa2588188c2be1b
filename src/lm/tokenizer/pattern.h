#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace shoal::gpt {

using TextSink = std::function<void(std::string_view)>;

/// A regular expression from a tokenizer.json. Threads may share one.
class Pattern {
 public:
  /// Throws `Unsupported` for one that does not compile.
  explicit Pattern(std::string_view expression);

  /// Gives each match, and each stretch between matches, in order. `text` must be UTF-8.
  void split(std::string_view text, const TextSink& sink) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

}  // namespace shoal::gpt
