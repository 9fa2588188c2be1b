// tokenizer.json. A character vocabulary is stored as a BPE model with no merges.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "lm/tokenizer/byte_spelling.h"
#include "lm/tokenizer/vocabulary.h"

namespace shoal::gpt {
namespace {

using Json = nlohmann::json;

/// Older files have "a b", and newer ones ["a", "b"].
std::pair<std::string, std::string> parts_of(const Json& merge) {
  if (merge.is_array()) return {merge.at(0), merge.at(1)};
  const std::string text = merge;
  const std::size_t space = text.find(' ');
  return {text.substr(0, space), text.substr(space + 1)};
}

Vocabulary vocabulary_of(const Json& root) {
  Vocabulary vocabulary{.rules = parse_rules(root)};
  const Json& ids = root.at("model").at("vocab");
  const Json& added = root.at("added_tokens");
  std::vector<std::string>& pieces = vocabulary.pieces;
  const auto piece_at = [&](const Json& id) -> std::string& {
    if (!id.is_number_unsigned() || id >= ids.size() + added.size()) fail("an id is out of range");
    pieces.resize(std::max(pieces.size(), id.get<std::size_t>() + 1));
    return pieces[id];
  };

  for (const Json& token : added) {
    if (!is_set(token, "content")) fail("an added token is empty");
    if (is_set(token, "single_word")) unsupported("it uses single_word");
    piece_at(token.at("id")) = token.at("content");
    vocabulary.added.push_back({token.at("id"), is_set(token, "special"),
                                is_set(token, "normalized"), is_set(token, "lstrip"),
                                is_set(token, "rstrip")});
  }
  for (const auto& [text, id] : ids.items()) {
    std::string& piece = piece_at(id);
    if (!piece.empty()) continue;
    const auto bytes = vocabulary.rules->byte_level ? read_spelled_bytes(text) : text;
    if (!bytes) fail("the token \"{}\" is not made of bytes", text);
    piece = *bytes;
  }
  for (const Json& merge : root.at("model").at("merges")) {
    const auto [left, right] = parts_of(merge);
    const Token first = ids.at(left);
    const Token second = ids.at(right);
    if (pieces[first] + pieces[second] != pieces[ids.at(left + right)]) {
      fail("\"{}\" and \"{}\" do not merge into a token", left, right);
    }
    vocabulary.merges.emplace_back(first, second);
  }
  for (const Token token : vocabulary.rules->opening) {
    if (token < 0 || token >= std::ssize(pieces)) fail("an id is out of range");
  }
  return vocabulary;
}

}  // namespace

Vocabulary parse_vocabulary(std::string_view json, const std::string& name) {
  try {
    return vocabulary_of(Json::parse(json));
  } catch (const Unsupported& error) {
    unsupported("{} is not a kind of tokeniser that Shoal has: {}", name, error.what());
  } catch (const std::exception& error) {
    fail("{} is damaged: {}", name, error.what());
  }
}

Vocabulary load_vocabulary(const std::filesystem::path& path, std::int64_t most_bytes) {
  return parse_vocabulary(read_json_text(path, most_bytes), path.string());
}

std::string to_json(const Vocabulary& vocabulary) {
  const bool byte_level = vocabulary.rules->byte_level;
  std::vector<std::string> texts;
  for (const std::string& piece : vocabulary.pieces) {
    texts.push_back(byte_level ? spell_bytes(piece) : piece);
  }
  Json root = Json::parse(vocabulary.rules->source);
  Json& added = root["added_tokens"] = Json::array();
  for (const auto& [token, special, normalized, lstrip, rstrip] : vocabulary.added) {
    texts[token] = vocabulary.pieces[token];
    added.push_back({{"id", token},
                     {"content", texts[token]},
                     {"special", special},
                     {"normalized", normalized},
                     {"lstrip", lstrip},
                     {"rstrip", rstrip},
                     {"single_word", false}});
  }
  Json& ids = root["model"]["vocab"] = Json::object();
  for (std::size_t token = 0; token < texts.size(); ++token) {
    if (!texts[token].empty()) ids.emplace(texts[token], token);
  }
  Json& merges = root["model"]["merges"] = Json::array();
  for (const auto& [left, right] : vocabulary.merges) {
    // Only spelled bytes are sure to hold no space.
    merges.push_back(byte_level ? Json(texts[left] + " " + texts[right])
                                : Json::array({texts[left], texts[right]}));
  }
  return root.dump() + "\n";
}

}  // namespace shoal::gpt
