// A GGUF file lists its tokens, but only names its rules. They are spelled out here as the
// tokenizer.json of the model that the file was converted from has them.

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>
#include <unordered_map>

#include "base/error.h"
#include "lm/tokenizer/byte_spelling.h"
#include "lm/tokenizer/unicode.h"
#include "lm/tokenizer/vocabulary.h"

namespace shoal::gpt {
namespace {

using Json = nlohmann::json;

enum class TokenType : std::uint8_t { normal = 1, unknown, control, user_defined, unused, byte };

/// The value of tokenizer.ggml.NAME, or null.
const Json& ggml_key(const Json& metadata, const std::string& name) {
  static const Json absent;
  const auto found = metadata.find("tokenizer.ggml." + name);
  return found == metadata.end() ? absent : *found;
}

bool ggml_flag(const Json& metadata, const std::string& name, bool usual) {
  const Json& value = ggml_key(metadata, name);
  return value.is_null() ? usual : value != false && value != 0;
}

const Json& ggml_list(const Json& metadata, const std::string& name) {
  const Json& list = ggml_key(metadata, name);
  if (!list.is_array()) fail("it has no list tokenizer.ggml.{}", name);
  return list;
}

Json byte_level_step(bool splits) {
  return {{"type", "ByteLevel"},
          {"add_prefix_space", false},
          {"trim_offsets", true},
          {"use_regex", splits}};
}

/// As in Llama 3 and its kin, which differ in how they match words and numbers.
Json split_steps(std::string_view words_and_numbers, std::string_view after_marks) {
  const std::string pattern = fmt::format(
      R"({}| ?[^\s\p{{L}}\p{{N}}]+[{}]*|\s*[\r\n]+|\s+(?!\S)|\s+)", words_and_numbers, after_marks);
  const Json split = {{"type", "Split"},
                      {"pattern", {{"Regex", pattern}}},
                      {"behavior", "Isolated"},
                      {"invert", false}};
  return Json::array({split, byte_level_step(false)});
}

Json byte_level_rules(const std::string& name) {
  const std::string lead = R"([^\r\n\p{L}\p{N}]?)";
  const std::string words = "(?i:'s|'t|'re|'ve|'m|'ll|'d)|" + lead + R"(\p{L}+)";
  Json root = {{"model", {{"type", "BPE"}}}, {"decoder", byte_level_step(true)}};
  Json steps;
  if (name == "gpt-2") {
    steps = Json::array({byte_level_step(true)});
  } else if (name == "smollm") {
    steps = Json::array({{{"type", "Digits"}, {"individual_digits", true}}, byte_level_step(true)});
  } else if (name == "llama-bpe" || name == "llama3" || name == "llama-v3") {
    steps = split_steps(words + R"(|\p{N}{1,3})", R"(\r\n)");
    root["model"]["ignore_merges"] = true;
  } else if (name == "qwen2" || name == "deepseek-r1-qwen") {
    steps = split_steps(words + R"(|\p{N})", R"(\r\n)");
    root["normalizer"] = {{"type", "NFC"}};
  } else if (name == "tekken") {
    const std::string upper = R"([\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}])";
    const std::string lower = R"([\p{Ll}\p{Lm}\p{Lo}\p{M}])";
    steps = split_steps(fmt::format(R"({0}{1}*{2}+|{0}{1}+{2}*|\p{{N}})", lead, upper, lower),
                        R"(\r\n/)");
    root["model"]["ignore_merges"] = true;
  } else {
    unsupported("its tokenizer.ggml.pre is \"{}\", not gpt-2, llama-bpe, qwen2, smollm or tekken",
                name);
  }
  root["pre_tokenizer"] = {{"type", "Sequence"}, {"pretokenizers", steps}};
  return root;
}

Json sentencepiece_rules(bool adds_space) {
  const auto replace = [](std::string_view from, std::string_view to) {
    return Json{{"type", "Replace"}, {"pattern", {{"String", from}}}, {"content", to}};
  };
  Json normalizers = Json::array({replace(" ", metaspace)});
  Json decoders = {replace(metaspace, " "), {{"type", "ByteFallback"}}, {{"type", "Fuse"}}};
  if (adds_space) {
    normalizers.push_back({{"type", "Prepend"}, {"prepend", metaspace}});
    decoders.push_back({{"type", "Strip"}, {"content", " "}, {"start", 1}, {"stop", 0}});
  }
  return {{"model", {{"type", "BPE"}, {"byte_fallback", true}, {"fuse_unk", true}}},
          {"normalizer", {{"type", "Sequence"}, {"normalizers", normalizers}}},
          {"decoder", {{"type", "Sequence"}, {"decoders", decoders}}}};
}

Json opening_with(const std::string& text, std::size_t id) {
  const auto item = [](const char* kind, const std::string& name) {
    return Json{{kind, {{"id", name}, {"type_id", 0}}}};
  };
  const Json opening = item("SpecialToken", text);
  const Json token = {{"id", text}, {"ids", Json::array({id})}, {"tokens", Json::array({text})}};
  return {{"type", "TemplateProcessing"},
          {"single", {opening, item("Sequence", "A")}},
          {"pair", {opening, item("Sequence", "A"), opening, item("Sequence", "B")}},
          {"special_tokens", {{text, token}}}};
}

void read_tokens(const Json& metadata, bool byte_level, Vocabulary& vocabulary, Json& rules) {
  const Json& types = ggml_key(metadata, "token_type");
  for (const Json& entry : ggml_list(metadata, "tokens")) {
    const auto token = static_cast<Token>(vocabulary.pieces.size());
    const auto& text = entry.get_ref<const std::string&>();
    if (valid_length(text) < text.size()) fail("the token {} is not UTF-8", token);
    const auto type = types.is_null() ? TokenType::normal : types.at(token).get<TokenType>();
    const bool is_special = type == TokenType::control || type == TokenType::unknown;
    const bool is_added = !text.empty() && (is_special || type == TokenType::user_defined);
    if (is_added) vocabulary.added.push_back({.token = token, .special = is_special});
    if (type == TokenType::unknown) rules["model"]["unk_token"] = text;
    vocabulary.pieces.push_back(byte_level && !is_added ? read_spelled_bytes(text).value_or(text)
                                                        : text);
  }
}

using PieceIds = std::unordered_map<std::string_view, Token>;

void read_merges(const Json& merges, const PieceIds& ids, Vocabulary& vocabulary) {
  for (const Json& merge : merges) {
    const std::string_view text = merge.get_ref<const std::string&>();
    const std::size_t space = text.find(' ');
    const std::string left = read_spelled_bytes(text.substr(0, space)).value_or("");
    const std::string right = read_spelled_bytes(text.substr(space + 1)).value_or("");
    if (!ids.contains(left) || !ids.contains(right) || !ids.contains(left + right)) {
      fail("the merge \"{}\" is not of two tokens into a third", text);
    }
    vocabulary.merges.emplace_back(ids.at(left), ids.at(right));
  }
}

/// SentencePiece merges any two tokens that make a third, the one with the highest score first.
void derive_merges(const Json& scores, const PieceIds& ids, Vocabulary& vocabulary) {
  constexpr std::size_t longest_piece = 1024;
  const auto& pieces = vocabulary.pieces;
  if (scores.size() != pieces.size()) fail("its tokens and their scores differ in number");
  vocabulary.scores = scores.get<std::vector<float>>();
  if (std::ranges::any_of(vocabulary.scores, [](float score) { return std::isnan(score); })) {
    fail("a token's score is not a number");
  }
  Tokens order(pieces.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Token t) { return vocabulary.scores[t]; });
  for (const Token token : order) {
    const std::string_view piece = pieces[token];
    if (piece.size() > longest_piece) fail("the token {} is over {} bytes", token, longest_piece);
    for (std::size_t cut = 1; cut < piece.size(); ++cut) {
      const auto left = ids.find(piece.substr(0, cut));
      const auto right = left == ids.end() ? left : ids.find(piece.substr(cut));
      if (right != ids.end()) vocabulary.merges.emplace_back(left->second, right->second);
    }
  }
}

}  // namespace

Vocabulary gguf_vocabulary(const Json& metadata) {
  const std::string kind = metadata.value("tokenizer.ggml.model", "none");
  if (kind == "no_vocab" || kind == "none") return {.rules = learnt_rules(false)};
  if (kind != "gpt2" && kind != "llama") {
    unsupported("its tokenizer.ggml.model is \"{}\", not gpt2 or llama", kind);
  }
  const bool byte_level = kind == "gpt2";
  // Files from before that key are GPT-2's own, or else cannot say what they are.
  const char* usual = metadata.value("general.architecture", "") == "gpt2" ? "gpt-2" : "missing";
  Json rules = byte_level ? byte_level_rules(metadata.value("tokenizer.ggml.pre", usual))
                          : sentencepiece_rules(ggml_flag(metadata, "add_space_prefix", true));
  Vocabulary vocabulary;
  read_tokens(metadata, byte_level, vocabulary, rules);

  PieceIds ids(vocabulary.pieces.size());
  for (Token token = 0; const std::string& piece : vocabulary.pieces) ids.emplace(piece, token++);
  ids.erase("");
  if (byte_level) {
    read_merges(ggml_list(metadata, "merges"), ids, vocabulary);
  } else {
    derive_merges(ggml_list(metadata, "scores"), ids, vocabulary);
  }

  // Where the file does not say, llama.cpp opens a text for SentencePiece, Llama 3 and Tekken.
  if (ggml_flag(metadata, "add_bos_token",
                !byte_level || is_set(rules["model"], "ignore_merges"))) {
    const auto id = metadata.value("tokenizer.ggml.bos_token_id", std::size_t{1});
    if (id >= vocabulary.pieces.size()) fail("its bos_token_id is outside the vocabulary");
    rules["post_processor"] = opening_with(ggml_list(metadata, "tokens")[id], id);
  }
  vocabulary.rules = parse_rules(rules);
  return vocabulary;
}

}  // namespace shoal::gpt
