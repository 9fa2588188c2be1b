// Damaged vocabularies, and awkward text for the tokenisers and the speech normaliser.

#include <gtest/gtest.h>

#include "fuzz.h"
#include "lm/tokenizer/tokenizer.h"
#include "lm/tokenizer/unicode.h"
#include "speech/text/normalizer.h"

namespace shoal::test {
namespace {

constexpr std::string_view sentences[] = {
    "Dr. Lee's 2nd bill, $1,234.50 or €5 million, was due on 3/14/2025 at 9:05 p.m. UTC+2.",
    "In the 1990s, Henry VIII ran 3½ km at -4.5 °C: 12%, 1/3, 2^10, 6.02e23, 5-7 kg, 10x20.",
    "Call +1 (555) 010-0199, No. 7, 12 Main St., or see https://example.org/a_b?c=1 v2.10.3.",
    "# Title\n\n1. **bold** [link](a.md) <b>tag</b>\n- `code` &amp; | a | b |\n\nJan. 5th, 44 BC",
    "naïve ﬁne 你好。 Ⅻ ١٢٣ 👩\u200d👧 “quoted”… isn't",
    "<|endoftext|> 2025-12-31T23:59:60 1:02:03"};

constexpr std::string_view awkward_words[] = {" ",
                                              "\n",
                                              "\r\n",
                                              "\t",
                                              ".",
                                              ",",
                                              ":",
                                              "/",
                                              "-",
                                              "$",
                                              "%",
                                              "'s",
                                              "th",
                                              "0",
                                              "00",
                                              "é",
                                              "\u0301",
                                              "\u200d",
                                              "\ufeff",
                                              "½",
                                              "²",
                                              "٣",
                                              "９",
                                              "😀",
                                              "£",
                                              "°",
                                              "*",
                                              "<",
                                              "[",
                                              "&#",
                                              "M",
                                              " million",
                                              "am",
                                              "May ",
                                              "\xff",
                                              "\xe2\x82",
                                              "\xed\xa0\x80",
                                              "999999999999999999999",
                                              "<|endoftext|>",
                                              {"\0", 1}};

std::string awkward_text(Random& random) {
  std::string text(any_of(sentences, random));
  for (std::uint64_t passes = 1 + random() % 4; passes > 0; --passes) {
    text = edited(text, random, awkward_words);
  }
  return text;
}

std::vector<gpt::Vocabulary> vocabularies() {
  const std::vector<std::string_view> texts(std::begin(sentences), std::end(sentences));
  return {gpt::learn_merges(texts, 300), gpt::collect_characters(texts)};
}

void expect_round_trip(const gpt::Tokenizer& tokenizer, std::string_view text) {
  gpt::Tokens tokens;
  tokenizer.encode(text, tokens);
  std::string decoded;
  for (const gpt::Token token : tokens) decoded += tokenizer.piece(token);
  // As in Hugging Face's tokenizers, a byte that has no token is left out.
  std::string kept(text);
  if (tokenizer.rules().byte_level) {
    std::erase_if(kept, [&](char byte) { return !tokenizer.find({&byte, 1}); });
  }
  EXPECT_EQ(decoded, kept);
}

TEST(TextDamage, AVocabularyIsRefusedOrKeepsText) {
  constexpr std::string_view words[] = {"\"", "[",       "]",        "{",       "}",
                                        ",",  " ",       "-",        ".5",      "null",
                                        "Ġ",  "\\u0000", R"("":0,)", R"(" ",)", R"(["a","b"],)"};
  Random random(1);
  Trials trials;
  for (const gpt::Vocabulary& vocabulary : vocabularies()) {
    const std::string json = to_json(vocabulary);
    for (int round = 0; round < rounds(400); ++round) {
      trials.run(edited(json, random, words), [&](const auto& path) {
        expect_round_trip(gpt::Tokenizer(gpt::load_vocabulary(path)), any_of(sentences, random));
      });
    }
  }
  trials.expect_both_outcomes();
}

TEST(TextDamage, ATokenizerRefusesTextOrKeepsIt) {
  Random random(2);
  Trials trials;
  for (const gpt::Vocabulary& vocabulary : vocabularies()) {
    const gpt::Tokenizer tokenizer(vocabulary);
    for (int round = 0; round < rounds(1000); ++round) {
      const std::string text = awkward_text(random);
      trials.run(text, [&](const auto&) { expect_round_trip(tokenizer, text); });
    }
  }
  trials.expect_both_outcomes();
}

/// The text arrives in pieces of `step` bytes.
std::string normalized(std::string_view text, std::size_t step, const char* language) {
  speech::Options options;
  options.read_emoji = text.size() % 2 == 0;
  speech::Normalizer normalizer(language, options);
  for (std::size_t at = 0; at < text.size(); at += step) normalizer.write(text.substr(at, step));
  normalizer.finish();
  std::string said;
  while (const auto script = normalizer.take()) {
    for (const speech::SpokenWord& word : script->spoken) {
      EXPECT_LT(word.written, script->written.size()) << text;
    }
    said += to_text(script->spoken) + "\n";
  }
  return said;
}

TEST(TextDamage, TheNormalizerRefusesTextOrReadsItHoweverItIsCut) {
  Random random(3);
  Trials trials;
  for (int round = 0; round < rounds(600); ++round) {
    const std::string text = awkward_text(random);
    const char* language = round % 8 == 0 ? "de" : "en-us";
    trials.run(text, [&](const auto&) {
      const std::string whole = normalized(text, text.size(), language);
      EXPECT_EQ(gpt::valid_length(whole), whole.size()) << text;
      EXPECT_EQ(normalized(text, 1 + random() % 7, language), whole) << text;
    });
  }
  trials.expect_both_outcomes();
}

}  // namespace
}  // namespace shoal::test
