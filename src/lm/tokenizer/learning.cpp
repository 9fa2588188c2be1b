// Vocabularies made from a text.

#include <algorithm>
#include <queue>
#include <utility>

#include "lm/tokenizer/tokenizer.h"
#include "lm/tokenizer/unicode.h"
#include "text/utf8.h"

namespace shoal::gpt {
namespace {

/// The stretches between end-of-text tokens.
std::vector<std::string_view> plain_parts(const std::vector<std::string_view>& texts) {
  std::vector<std::string_view> parts;
  for (std::string_view text : texts) {
    for (auto end = text.find(end_of_text); end != text.npos; end = text.find(end_of_text)) {
      parts.push_back(text.substr(0, end));
      text.remove_prefix(end + end_of_text.size());
    }
    parts.push_back(text);
  }
  return parts;
}

void add_end_of_text(Vocabulary& vocabulary) {
  vocabulary.added.push_back({.token = static_cast<Token>(vocabulary.pieces.size())});
  vocabulary.pieces.emplace_back(end_of_text);
}

/// How often each pair of neighbours occurs, kept up to date through merges. The distinct words lie
/// in one linked list, so a merge costs only as much as its pair has places.
class PairCounts {
 public:
  explicit PairCounts(const std::vector<std::string_view>& texts) {
    std::unordered_map<std::string_view, int> words;
    for (std::string_view text : texts) {
      while (!text.empty()) {
        const std::size_t length = word_length(text);
        ++words[text.substr(0, length)];
        text.remove_prefix(length);
      }
    }
    for (const auto& [word, occurrences] : words) {
      for (std::size_t i = 0; i < word.size(); ++i) {
        const int place = static_cast<int>(symbols_.size());
        symbols_.push_back({static_cast<std::uint8_t>(word[i]), occurrences,
                            i == 0 ? none : place - 1, i + 1 == word.size() ? none : place + 1});
        count(symbols_.back().before, +1);
      }
    }
  }

  /// Of equally common pairs, the one with the lowest ids.
  std::optional<TokenPair> commonest() {
    std::ranges::sort(changed_);
    changed_.erase(std::unique(changed_.begin(), changed_.end()), changed_.end());
    for (const TokenPair& pair : changed_) {
      if (pairs_[pair].count > 1) ranking_.emplace(-pairs_[pair].count, pair);
    }
    changed_.clear();
    for (; !ranking_.empty(); ranking_.pop()) {
      const auto [negated_count, pair] = ranking_.top();
      if (pairs_[pair].count == -negated_count) return pair;
    }
    return std::nullopt;
  }

  void merge(TokenPair pair, Token result) {
    std::vector<int> places = std::move(pairs_[pair].places);
    std::ranges::sort(places);  // "aaa" merges from the left
    for (const int place : places) {
      if (pair_at(place) != pair) continue;
      Symbol& left = symbols_[place];
      Symbol& right = symbols_[left.after];
      for (const int broken : {left.before, place, left.after}) count(broken, -1);
      left.token = result;
      left.after = std::exchange(right.after, none);
      if (left.after != none) symbols_[left.after].before = place;
      for (const int made : {left.before, place}) count(made, +1);
    }
  }

 private:
  static constexpr int none = -1;

  struct Symbol {
    Token token;
    int occurrences;
    int before;
    int after;
  };

  struct Tally {
    std::int64_t count = 0;
    /// Some may have merged with another neighbour since.
    std::vector<int> places;
  };

  [[nodiscard]] std::optional<TokenPair> pair_at(int place) const {
    if (place == none || symbols_[place].after == none) return std::nullopt;
    return TokenPair(symbols_[place].token, symbols_[symbols_[place].after].token);
  }

  void count(int place, int sign) {
    const std::optional<TokenPair> pair = pair_at(place);
    if (!pair) return;
    Tally& tally = pairs_[*pair];
    tally.count += sign * symbols_[place].occurrences;
    if (sign > 0) tally.places.push_back(place);
    changed_.push_back(*pair);
  }

  using Ranked = std::pair<std::int64_t, TokenPair>;

  std::vector<Symbol> symbols_;
  std::unordered_map<TokenPair, Tally, HashPair> pairs_;
  std::vector<TokenPair> changed_;
  std::priority_queue<Ranked, std::vector<Ranked>, std::greater<>> ranking_;
};

}  // namespace

Vocabulary collect_characters(const std::vector<std::string_view>& texts) {
  constexpr char32_t code_points = 0x110000;
  const std::vector<std::string_view> parts = plain_parts(texts);
  std::vector<bool> seen(code_points);
  for (const std::string_view part : parts) {
    for (std::size_t at = 0; at < part.size();) seen[next_character(part, at).value()] = true;
  }
  Vocabulary vocabulary{.rules = learnt_rules(false)};
  for (char32_t character = 0; character < code_points; ++character) {
    if (seen[character]) vocabulary.pieces.push_back(to_utf8({&character, 1}));
  }
  if (parts.size() > texts.size()) add_end_of_text(vocabulary);
  return vocabulary;
}

Vocabulary learn_merges(const std::vector<std::string_view>& texts, int size) {
  Vocabulary vocabulary{.rules = learnt_rules(true)};
  std::vector<std::string>& pieces = vocabulary.pieces;
  for (int byte = 0; byte < 256; ++byte) pieces.emplace_back(1, static_cast<char>(byte));
  std::unordered_map<std::string, Token> made;
  PairCounts counts(plain_parts(texts));
  while (std::ssize(pieces) + 1 < size) {
    const std::optional<TokenPair> pair = counts.commonest();
    if (!pair) break;
    const auto [piece, is_new] =
        made.emplace(pieces[pair->first] + pieces[pair->second], pieces.size());
    if (is_new) pieces.push_back(piece->first);
    vocabulary.merges.push_back(*pair);
    counts.merge(*pair, piece->second);
  }
  add_end_of_text(vocabulary);
  return vocabulary;
}

}  // namespace shoal::gpt
