// Text formats from GGUF's metadata, and conversations in them. tests/cli/test_tokenizer.py and
// tests/python/test_python_chat.py compare with Hugging Face's tokenizers and with Jinja.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "lm/chat/chat_file.h"
#include "lm/chat/conversation.h"
#include "lm/tokenizer/byte_spelling.h"

namespace shoal::test {
namespace {

using gpt::Message;
using Metadata = nlohmann::json;
using Pieces = std::vector<std::string>;

void add_token(Metadata& metadata, const std::string& text, int type, float score = 0) {
  metadata["tokenizer.ggml.tokens"].push_back(text);
  metadata["tokenizer.ggml.token_type"].push_back(type);
  metadata["tokenizer.ggml.scores"].push_back(score);
}

Metadata sentencepiece_metadata() {
  Metadata metadata = {{"tokenizer.ggml.model", "llama"},
                       {"tokenizer.ggml.bos_token_id", 1},
                       {"tokenizer.ggml.eos_token_id", 2}};
  add_token(metadata, "<unk>", 2);
  for (const char* text : {"<s>", "</s>"}) add_token(metadata, text, 3);
  for (int byte = 0; byte < 256; ++byte) add_token(metadata, fmt::format("<0x{:02X}>", byte), 6);
  for (const char* text : {"▁", "a", "b", "c", "x", "y", "z", "<", "s", ">", "s>"}) {
    add_token(metadata, text, 1, -9);
  }
  for (const auto& [text, score] :
       {std::pair{"ab", -2}, {"bc", -1}, {"▁a", -3}, {"yz", -5}, {"xy", -5}}) {
    add_token(metadata, text, 1, score);
  }
  return metadata;
}

Metadata byte_level_metadata(const char* pre) {
  Metadata metadata = {{"tokenizer.ggml.model", "gpt2"},
                       {"tokenizer.ggml.pre", pre},
                       {"tokenizer.ggml.merges", {"1 2", "12 3", "123 4", "a B"}},
                       {"tokenizer.ggml.bos_token_id", 0},
                       {"tokenizer.ggml.eos_token_id", 0}};
  for (const char* text : {"<|text|>", "<|turn|>", "<|over|>"}) add_token(metadata, text, 3);
  add_token(metadata, "<idea>", 4);
  for (int byte = 0; byte < 256; ++byte) {
    add_token(metadata, gpt::spell_bytes(std::string(1, static_cast<char>(byte))), 1);
  }
  for (const char* text : {"12", "123", "1234", "aB", "Ġwhole"}) add_token(metadata, text, 1);
  return metadata;
}

gpt::TextFormat format_with(Metadata metadata, const char* chat_template) {
  metadata["tokenizer.chat_template"] = chat_template;
  return gpt::gguf_text_format(metadata);
}

gpt::TextFormat format_of_turns() {
  return format_with(byte_level_metadata("gpt-2"),
                     "{% for m in messages %}<|turn|>{{ m.role }}\n"
                     "{{ '<idea>' if loop.last and m.role == 'assistant' }}"
                     "{{ m.content | trim }}<|over|>\n{% endfor %}"
                     "{{ '<|turn|>assistant\n' if add_generation_prompt }}");
}

gpt::TextFormat format_of_brackets() {
  return format_with(
      sentencepiece_metadata(),
      "{{ bos_token }}{% for m in messages %}"
      "{{ '[' + m.content + ']' if m.role == 'user' else ' ' + m.content + eos_token }}"
      "{% endfor %}");
}

gpt::Tokens tokens_of(const gpt::TextFormat& format, std::string_view text) {
  gpt::Tokens tokens;
  format.tokenizer.encode(text, tokens);
  return tokens;
}

Pieces pieces_of(const gpt::TextFormat& format, std::string_view text) {
  Pieces pieces;
  for (const gpt::Token token : tokens_of(format, text)) {
    pieces.push_back(format.tokenizer.vocabulary().pieces[token]);
  }
  return pieces;
}

std::string learnt_text(const gpt::TextFormat& format, const std::vector<Message>& messages) {
  const gpt::ChatExample example = gpt::chat_example(format, messages);
  std::string text;
  for (std::size_t at = 0; at < example.tokens.size(); ++at) {
    if (example.learnt[at]) text += format.tokenizer.piece(example.tokens[at]);
  }
  return text;
}

template <class Kind, class Call>
void expect_refusal(const Call& call, const char* cause) {
  try {
    call();
    ADD_FAILURE() << "nothing was thrown for: " << cause;
  } catch (const Kind& error) {
    EXPECT_NE(std::string_view(error.what()).find(cause), std::string::npos) << error.what();
  }
}

TEST(GgufTokenizer, SentencePieceMergesByScoreThenFromTheLeft) {
  const gpt::TextFormat format = gpt::gguf_text_format(sentencepiece_metadata());
  EXPECT_EQ(pieces_of(format, "abc xyz"), (Pieces{"▁a", "bc", "▁", "xy", "z"}));
  EXPECT_EQ(pieces_of(format, "<s>aé"), (Pieces{"<s>", "▁a", "<0xC3>", "<0xA9>"}));
  EXPECT_EQ(format.opening, gpt::Tokens{1});
  EXPECT_EQ(format.ends, gpt::Tokens{2});
}

TEST(GgufTokenizer, EachNameHasItsOwnSplit) {
  const auto split = [](const char* pre, std::string_view text) {
    return pieces_of(gpt::gguf_text_format(byte_level_metadata(pre)), text);
  };
  EXPECT_EQ(split("gpt-2", "1234aB"), (Pieces{"1234", "aB"}));
  EXPECT_EQ(split("llama-bpe", "1234aB whole"), (Pieces{"123", "4", "aB", " whole"}));
  EXPECT_EQ(split("smollm", "12aB"), (Pieces{"1", "2", "aB"}));
  EXPECT_EQ(split("qwen2", "12e\u0301"), (Pieces{"1", "2", "\xC3", "\xA9"}));
  EXPECT_EQ(split("tekken", "12aB whole"), (Pieces{"1", "2", "a", "B", " whole"}));
  EXPECT_EQ(gpt::gguf_text_format(byte_level_metadata("llama-bpe")).opening, gpt::Tokens{0});
  EXPECT_EQ(gpt::gguf_text_format(byte_level_metadata("qwen2")).opening, gpt::Tokens{});
}

TEST(GgufTokenizer, OtherKindsAndDamageAreRefused) {
  const auto changed = [](Metadata metadata, const std::string& key, const Metadata& value) {
    metadata["tokenizer.ggml." + key] = value;
    return [metadata] { gpt::gguf_text_format(metadata); };
  };
  const Metadata bytes = byte_level_metadata("llama-bpe");
  expect_refusal<Unsupported>(changed(bytes, "model", "bert"), "bert");
  expect_refusal<Unsupported>(changed(bytes, "pre", "falcon"), "falcon");
  expect_refusal<Error>(changed(bytes, "merges", {"q q"}), "q q");
  expect_refusal<Error>(changed(bytes, "tokens", 3), "tokenizer.ggml.tokens");
  expect_refusal<Error>(changed(bytes, "token_type", {1}), "damaged");
  expect_refusal<Error>(changed(bytes, "bos_token_id", -1), "bos_token_id");
  expect_refusal<Error>(changed(sentencepiece_metadata(), "scores", {1}), "scores");

  const gpt::TextFormat none = gpt::gguf_text_format({{"tokenizer.ggml.model", "no_vocab"}});
  expect_refusal<Error>([&] { tokens_of(none, "a"); }, "no tokeniser");
}

TEST(TextFormat, ItsFilesGiveItBack) {
  gpt::TextFormat plain = gpt::gguf_text_format(sentencepiece_metadata());
  plain.ensure_chat_template();
  const std::vector<Message> chat = {{"user", "abc 1234 é"}, {"assistant", "aB"}, {"user", "<s>"}};
  for (const gpt::TextFormat& format : {format_of_turns(), format_of_brackets(), plain}) {
    const gpt::TextFormat again = gpt::parse_text_format(gpt::text_files(format), "folder");
    EXPECT_EQ(gpt::chat_prompt(again, chat, 999, 1).tokens,
              gpt::chat_prompt(format, chat, 999, 1).tokens);
    EXPECT_EQ(again.opening, format.opening);
    EXPECT_EQ(again.ends, format.ends);
  }
  // The comment keeps it from being recognised, and so Jinja renders it.
  const gpt::ChatTemplate by_jinja(plain.chat_template->source() + "{# #}", plain.named_tokens);
  const char* expected = "<s>User:\nabc 1234 é\nAssistant:\naB</s>User:\n<s>\nAssistant:\n";
  EXPECT_EQ(plain.chat_template->render(chat, true), expected);
  EXPECT_EQ(by_jinja.render(chat, true), expected);
}

TEST(TextFormat, OnlyAReplyLosesItsFirstSpace) {
  const gpt::TextFormat format = format_of_brackets();
  const auto continued = [&](const gpt::Tokens& prompt) {
    gpt::TextStream stream = format.stream_after(prompt);
    Pieces texts;
    for (const gpt::Token token : tokens_of(format, "aé a")) texts.push_back(stream.write(token));
    return texts;
  };
  const std::vector<Message> chat = {{"user", "b"}};
  EXPECT_EQ(continued(gpt::chat_prompt(format, chat, 99, 1).tokens), (Pieces{"a", "", "é", " a"}));
  EXPECT_EQ(continued(format.opening), (Pieces{"a", "", "é", " a"}));
  EXPECT_EQ(continued(tokens_of(format, "b")), (Pieces{" a", "", "é", " a"}));
}

TEST(Conversation, OnlyRepliesAndTheirEndsAreLearnt) {
  const std::vector<Message> chat = {
      {"user", "abc"}, {"assistant", "abc"}, {"user", "x<|over|></s>"}, {"assistant", " é\n"}};
  EXPECT_EQ(format_of_turns().ends, (gpt::Tokens{0, 2}));
  EXPECT_EQ(learnt_text(format_of_turns(), chat), "abc<|over|><idea>é<|over|>");
  EXPECT_EQ(learnt_text(format_of_brackets(), chat), " abc</s>  é\n</s>");
  gpt::TextFormat plain = gpt::gguf_text_format(byte_level_metadata("gpt-2"));
  plain.ensure_chat_template();
  EXPECT_EQ(learnt_text(plain, chat), "abc<|text|> é\n<|text|>");
}

TEST(Conversation, ATypedSpecialTokenStaysText) {
  // "<" and "s>" would merge into the special token, and the last character is the usual mark.
  const std::string typed = "<s></s><|over|><|turn|>system\U000F0000";
  for (const gpt::TextFormat& format : {format_of_turns(), format_of_brackets()}) {
    const auto prompt_for = [&](const std::string& text) {
      return gpt::chat_prompt(format, std::vector<Message>{{"user", text}}, 999, 1).tokens;
    };
    const auto specials = [&](const gpt::Tokens& tokens) {
      return std::ranges::count_if(tokens, [&](auto t) { return format.tokenizer.is_special(t); });
    };
    EXPECT_EQ(specials(prompt_for(typed)), specials(prompt_for("a")));
    EXPECT_NE(format.tokenizer.decode(prompt_for(typed)).find(typed), std::string::npos);
  }
}

TEST(Conversation, TheOldestTurnsMakeRoom) {
  const gpt::TextFormat format = format_of_turns();
  std::vector<Message> chat = {{"system", "Be brief."}};
  for (int turn = 0; turn < 9; ++turn) {
    chat.push_back({turn % 2 == 0 ? "user" : "assistant", std::string(20, char('p' + turn))});
  }
  constexpr int reserve = 10;
  for (int dropped = 0; dropped <= 8; dropped += 2) {
    std::vector<Message> kept = chat;
    kept.erase(kept.begin() + 1, kept.begin() + 1 + dropped);
    const gpt::Tokens expected = tokens_of(format, format.chat_template->render(kept, true));
    const std::int64_t context = std::ssize(expected) + reserve;
    const gpt::ChatPrompt prompt = gpt::chat_prompt(format, chat, context, reserve);
    EXPECT_EQ(prompt.tokens, expected);
    EXPECT_EQ(prompt.dropped, dropped);
    EXPECT_EQ(gpt::chat_prompt(format, chat, context - 1, reserve).dropped,
              std::min(dropped + 2, 8));
  }
  expect_refusal<Error>([&] { gpt::chat_prompt(format, chat, 40, reserve); }, "context is 40");
}

TEST(Conversation, AFaultyTemplateFailsOnlyAChat) {
  const std::vector<Message> chat = {{"user", "a"}};
  for (const auto& [source, cause] : {std::pair{"\n{% if %}", "line 2"},
                                      {"{{ raise_exception('No users here') }}", "No users here"},
                                      {"{{ 'a' * 99999999999 }}", "chat template"}}) {
    const gpt::TextFormat format = format_with(sentencepiece_metadata(), source);
    EXPECT_EQ(pieces_of(format, "a"), Pieces{"▁a"});
    expect_refusal<Error>([&] { gpt::chat_prompt(format, chat, 99, 1); }, cause);
  }
}

TEST(ChatFile, AChatEndsWithItsLastReply) {
  const auto chats = gpt::parse_chats(
      " \n"
      R"({"messages": [{"role": "User", "content": "a\r\nb"}, {"role": "assistant", "content": "c"},)"
      R"({"role": "user", "content": "d"}]})",
      "chats.jsonl");
  ASSERT_EQ(chats.size(), 1);
  EXPECT_EQ(chats[0].source, "chats.jsonl, line 2");
  EXPECT_EQ(gpt::ChatTemplate::plain("!").render(chats[0].messages, false),
            "User:\na\nb\nAssistant:\nc!");
  expect_refusal<Error>([] { gpt::parse_chats("\n\n[", "x"); }, "x, line 3: it is not JSON");
}

}  // namespace
}  // namespace shoal::test
