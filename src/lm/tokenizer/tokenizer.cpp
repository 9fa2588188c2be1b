#include "lm/tokenizer/tokenizer.h"

#include <numeric>
#include <queue>

#include "base/error.h"
#include "lm/tokenizer/unicode.h"
#include "text/utf8.h"

namespace shoal::gpt {

Tokenizer::Tokenizer(Vocabulary vocabulary) : vocabulary_(std::move(vocabulary)) {
  const auto& pieces = vocabulary_.pieces;
  for (Token token = 0; token < size(); ++token) tokens_.emplace(pieces[token], token);
  int rank = 0;
  for (const TokenPair& pair : vocabulary_.merges) {
    merges_.emplace(pair, Merge{rank++, tokens_.at(pieces[pair.first] + pieces[pair.second])});
  }
}

std::string_view Tokenizer::piece(Token token) const {
  return token >= 0 && token < size() ? std::string_view(vocabulary_.pieces[token]) : "";
}

std::optional<Token> Tokenizer::find(std::string_view piece) const {
  const auto found = tokens_.find(std::string(piece));
  return found == tokens_.end() ? std::nullopt : std::optional(found->second);
}

Token Tokenizer::token_of(std::string_view piece) const {
  if (const auto token = find(piece)) return *token;
  if (vocabulary_.byte_level) fail("the tokeniser lacks the byte {:#04x}", std::uint8_t(piece[0]));
  fail(
      "the model has no token for \"{}\" (U+{:04X}), which was not in the text that it first "
      "learnt "
      "from; a model trained with the bpe tokeniser reads any text",
      piece, std::uint32_t{to_utf32(piece).front()});
}

void Tokenizer::encode(std::string_view text, Tokens& tokens) const {
  if (const std::size_t valid = valid_length(text); valid < text.size()) {
    fail("the text is not UTF-8 at byte {}", valid + 1);
  }
  const Tokens& special = vocabulary_.special;
  std::vector<std::size_t> next_place;
  for (const Token token : special) next_place.push_back(text.find(piece(token)));

  KnownWords known;
  for (std::size_t at = 0; at < text.size();) {
    std::size_t place = text.size();
    Token found = -1;
    for (std::size_t i = 0; i < special.size(); ++i) {
      if (next_place[i] < at) next_place[i] = text.find(piece(special[i]), at);
      const bool is_longer = piece(special[i]).size() > piece(found).size();
      if (next_place[i] < place || (next_place[i] == place && is_longer)) {
        place = next_place[i];
        found = special[i];
      }
    }
    encode_plain(text.substr(at, place - at), known, tokens);
    if (found >= 0) tokens.push_back(found);
    at = place + piece(found).size();
  }
}

void Tokenizer::encode_plain(std::string_view text, KnownWords& known, Tokens& tokens) const {
  while (!text.empty()) {
    std::size_t length = 0;
    if (vocabulary_.byte_level) {
      length = word_length(text);
      Tokens& word = known[text.substr(0, length)];
      if (word.empty()) word = encode_word(text.substr(0, length));
      tokens.insert(tokens.end(), word.begin(), word.end());
    } else {
      next_character(text, length);
      tokens.push_back(token_of(text.substr(0, length)));
    }
    text.remove_prefix(length);
  }
}

/// A linked list and a heap, since a "word" of a script without spaces can be very long.
Tokens Tokenizer::encode_word(std::string_view word) const {
  constexpr Token merged_away = -1;
  const int length = static_cast<int>(word.size());
  Tokens tokens(length);
  for (int i = 0; i < length; ++i) tokens[i] = token_of(word.substr(i, 1));
  std::vector<int> before(length);
  std::vector<int> after(length);
  std::iota(before.begin(), before.end(), -1);
  std::iota(after.begin(), after.end(), 1);

  const auto merge_at = [&](int place) -> const Merge* {
    if (place < 0 || after[place] == length) return nullptr;
    const auto found = merges_.find({tokens[place], tokens[after[place]]});
    return found == merges_.end() ? nullptr : &found->second;
  };
  using RankAndPlace = std::pair<int, int>;
  std::priority_queue<RankAndPlace, std::vector<RankAndPlace>, std::greater<>> waiting;
  const auto offer = [&](int place) {
    if (const Merge* merge = merge_at(place)) waiting.emplace(merge->rank, place);
  };

  for (int place = 0; place < length; ++place) offer(place);
  while (!waiting.empty()) {
    const auto [rank, place] = waiting.top();
    waiting.pop();
    const Merge* merge = merge_at(place);
    if (merge == nullptr || merge->rank != rank) continue;  // a neighbour merged first
    tokens[place] = merge->result;
    tokens[after[place]] = merged_away;
    after[place] = after[after[place]];
    if (after[place] < length) before[after[place]] = place;
    offer(before[place]);
    offer(place);
  }
  std::erase(tokens, merged_away);
  return tokens;
}

}  // namespace shoal::gpt
