#include "lm/tokenizer/tokenizer.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <utility>

#include "base/error.h"
#include "text/replace.h"
#include "text/utf8.h"

namespace shoal::gpt {
namespace {

std::string byte_piece(char byte) { return fmt::format("<0x{:02X}>", std::uint8_t(byte)); }

/// `storage` holds the result if that is not `text` itself.
std::string_view normalized(const Rules& rules, std::string_view text, std::string& storage) {
  for (const Rules::Normalizer& normalize : rules.normalizers) text = storage = normalize(text);
  return text;
}

/// Up to the first metaspace that follows something else.
std::string_view first_word(std::string_view text) {
  std::size_t start = 0;
  while (text.substr(start).starts_with(metaspace)) start += metaspace.size();
  return text.substr(0, text.find(metaspace, start));
}

}  // namespace

/// The state of one call of `encode`.
struct Tokenizer::Encoding {
  Tokens& tokens;
  std::size_t start = tokens.size();
  TextMap<Tokens> known_words = {};
};

Tokenizer::Tokenizer(Vocabulary vocabulary)
    : vocabulary_(std::move(vocabulary)), special_(vocabulary_.pieces.size()) {
  const auto& pieces = vocabulary_.pieces;
  tokens_.reserve(pieces.size());
  for (Token token = 0; token < size(); ++token) tokens_.emplace(pieces[token], token);
  for (const AddedToken& added : vocabulary_.added) {
    const std::string& text = pieces[added.token];
    if (std::string storage; added.normalized) {
      after_normalizing_.add(std::string(normalized(rules(), text, storage)), added);
    } else {
      before_normalizing_.add(text, added);
    }
    special_[added.token] = added.special;
    if (added.special) special_tokens_.add(text, added);
  }
  index_merges();

  if (rules().byte_level || !(rules().decodes_metaspace || rules().byte_fallback)) return;
  for (const std::string& piece : pieces) {
    decoded_pieces_.push_back(rules().decodes_metaspace ? replace_all(piece, metaspace, " ")
                                                        : piece);
  }
  for (int byte = 0; byte < 256 && rules().byte_fallback; ++byte) {
    if (const auto token = find(byte_piece(char(byte)))) decoded_pieces_[*token] = char(byte);
  }
  merges_within_words_ =
      !rules().ignore_merges && find(metaspace) && std::ranges::all_of(merges_, [&](auto& merge) {
        return first_word(pieces[merge.second.result]) == pieces[merge.second.result];
      });
}

void Tokenizer::index_merges() {
  const auto& [rules, pieces, merges, scores, added] = vocabulary_;
  merges_.reserve(merges.size());
  Merge last{.rank = 0, .result = 0};
  for (const TokenPair& pair : merges) {
    const Token result = tokens_.at(pieces[pair.first] + pieces[pair.second]);
    const bool is_tie = !scores.empty() && scores[result] == scores[last.result];
    last = {last.rank + (is_tie ? 0 : 1), result};
    // Text that was escaped must not merge back into its special token.
    if (!special_[result]) merges_.insert_or_assign(pair, last);
  }
}

std::string_view Tokenizer::piece(Token token) const {
  if (token < 0 || token >= size()) return {};
  return (decoded_pieces_.empty() ? vocabulary_.pieces : decoded_pieces_)[token];
}

std::optional<Token> Tokenizer::find(std::string_view piece) const {
  const auto found = tokens_.find(piece);
  return found == tokens_.end() || piece.empty() ? std::nullopt : std::optional(found->second);
}

bool Tokenizer::is_special(Token token) const {
  return token >= 0 && token < size() && special_[token];
}

std::string Tokenizer::escape(std::string_view text, std::string_view mark) const {
  std::string escaped;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end) {
    next_character(text, end);
    escaped += text.substr(start, end - start);
    if (special_tokens_.has_prefix_of(text.substr(start))) escaped += mark;
  }
  return escaped;
}

void Tokenizer::encode(std::string_view text, Tokens& tokens, std::string_view mark) const {
  if (size() == 0 && !text.empty()) fail("the model has no tokeniser, so it cannot read text");
  if (const std::size_t valid = valid_length(text); valid < text.size()) {
    fail("the text is not UTF-8 at byte {}", valid + 1);
  }
  Encoding encoding{tokens};
  before_normalizing_.split(text, tokens, [&](std::string_view part) {
    std::string storage;
    after_normalizing_.split(normalized(rules(), part, storage), tokens,
                             [&](std::string_view plain) {
                               if (mark.empty()) return split(plain, 0, encoding);
                               split(replace_all(plain, mark, ""), 0, encoding);
                             });
  });
}

/// Passes `text` through the pre-tokenizers from `step` on.
void Tokenizer::split(std::string_view text, std::size_t step, Encoding& encoding) const {
  if (step < rules().pre_tokenizers.size()) {
    return rules().pre_tokenizers[step](text, encoding.tokens.size() == encoding.start,
                                        [&](auto part) { split(part, step + 1, encoding); });
  }
  // With no pre-tokenizer, a whole book would be one word. Cutting it saves time and memory.
  while (!text.empty()) {
    std::string_view word = merges_within_words_ ? first_word(text) : text;
    if (std::size_t end = 0; merges_.empty() && !rules().ignore_merges && !rules().fuse_unknown) {
      next_character(text, end);
      word = text.substr(0, end);
    }
    append_word(word, encoding);
    text.remove_prefix(word.size());
  }
}

void Tokenizer::append_word(std::string_view word, Encoding& encoding) const {
  auto known = encoding.known_words.find(word);
  if (known == encoding.known_words.end()) {
    const std::optional<Token> whole = rules().ignore_merges ? find(word) : std::nullopt;
    const bool is_whole = whole && !special_[*whole];
    known = encoding.known_words.emplace(word, is_whole ? Tokens{*whole} : merged(symbols_of(word)))
                .first;
  }
  encoding.tokens.insert(encoding.tokens.end(), known->second.begin(), known->second.end());
}

/// The tokens of a word's bytes or characters, before any merge.
Tokens Tokenizer::symbols_of(std::string_view word) const {
  const auto has_byte = [&](char byte) { return find(byte_piece(byte)).has_value(); };
  Tokens tokens;
  for (std::size_t start = 0, end = 0; start < word.size(); start = end) {
    if (rules().byte_level) {
      ++end;
    } else {
      next_character(word, end);
    }
    const std::string_view symbol = word.substr(start, end - start);
    if (const auto token = find(symbol)) {
      tokens.push_back(*token);
    } else if (rules().byte_fallback && std::ranges::all_of(symbol, has_byte)) {
      for (const char byte : symbol) tokens.push_back(*find(byte_piece(byte)));
    } else if (const auto unknown = find(rules().unknown)) {
      const bool fuses = rules().fuse_unknown && !tokens.empty() && tokens.back() == unknown;
      if (!fuses) tokens.push_back(*unknown);
    } else if (rules().byte_level) {
      // SmolLM2 lacks some control characters, and was trained on text without them.
      notice(fmt::format("the model has no token for the byte {:#04x}, so it is left out",
                         std::uint8_t(symbol[0])));
    } else {
      fail(
          "the model has no token for \"{}\" (U+{:04X}), which was not in the text that it first "
          "learnt from; a model trained with the bpe tokeniser reads any text",
          symbol, std::uint32_t{to_utf32(symbol).front()});
    }
  }
  return tokens;
}

/// A linked list and a heap, since a "word" of a script without spaces can be very long.
Tokens Tokenizer::merged(Tokens tokens) const {
  constexpr Token merged_away = -1;
  const int length = static_cast<int>(tokens.size());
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

std::string Tokenizer::decode(std::span<const Token> tokens) const {
  TextStream stream(*this);
  std::string text;
  for (const Token token : tokens) text += stream.write(token);
  return text + stream.finish();
}

std::string TextStream::write(Token token) {
  std::string_view bytes = tokenizer_->piece(token);
  if (!bytes.empty() && std::exchange(strips_space_, false) && bytes.front() == ' ') {
    bytes.remove_prefix(1);
  }
  return characters_.write(bytes);
}

}  // namespace shoal::gpt
