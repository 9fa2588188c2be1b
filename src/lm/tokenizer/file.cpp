// tokenizer.json. A character vocabulary is stored as a BPE model with no merges.

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "lm/tokenizer/tokenizer.h"
#include "lm/tokenizer/unicode.h"
#include "text/json.h"
#include "text/utf8.h"

namespace shoal::gpt {
namespace {

using Json = nlohmann::json;

/// The file spells each byte as a visible character: itself in Latin-1 if that is one, and
/// otherwise the next from U+0100.
class ByteSpelling {
 public:
  ByteSpelling() {
    int spare = 0x100;
    for (int byte = 0; byte < 256; ++byte) {
      const bool visible = (byte > 0x20 && byte < 0x7f) || (byte > 0xa0 && byte != 0xad);
      const char32_t character = visible ? byte : spare++;
      characters_.push_back(to_utf8({&character, 1}));
      bytes_[character] = static_cast<char>(byte);
    }
  }

  [[nodiscard]] std::string spell(std::string_view bytes) const {
    std::string text;
    for (const unsigned char byte : bytes) text += characters_[byte];
    return text;
  }

  [[nodiscard]] std::string read(std::string_view text) const {
    std::string bytes;
    for (const char32_t character : to_utf32(text)) {
      const auto found = bytes_.find(character);
      if (found == bytes_.end()) fail("the token \"{}\" is not made of bytes", text);
      bytes += found->second;
    }
    return bytes;
  }

 private:
  std::vector<std::string> characters_;
  std::unordered_map<char32_t, char> bytes_;
};

/// Whether `key` has a value other than null, false or "".
bool is_set(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && !found->is_null() && *found != false && *found != "";
}

void require_gpt2_rules(const Json& root) {
  const auto refuse = [](const Json& object, std::initializer_list<const char*> keys) {
    for (const char* key : keys) {
      if (is_set(object, key)) unsupported("it uses {}", key);
    }
  };
  const Json& model = root.at("model");
  if (model.value("type", "BPE") != "BPE") unsupported("its model is not BPE");
  refuse(root, {"normalizer"});
  refuse(model, {"continuing_subword_prefix", "end_of_word_suffix", "ignore_merges"});
  for (const Json& added : root.at("added_tokens")) {
    refuse(added, {"single_word", "lstrip", "rstrip"});
  }
  if (is_set(root, "pre_tokenizer")) {
    const Json& splitter = root.at("pre_tokenizer");
    if (splitter.at("type") != "ByteLevel" || !splitter.value("use_regex", true)) {
      unsupported("it does not split words as GPT-2 does");
    }
    refuse(splitter, {"add_prefix_space"});
  } else if (!model.at("merges").empty()) {
    unsupported("it merges characters rather than bytes");
  }
}

/// Older files have "a b", and newer ones ["a", "b"].
std::pair<std::string, std::string> parts_of(const Json& merge) {
  if (merge.is_array()) return {merge.at(0), merge.at(1)};
  const std::string text = merge;
  const std::size_t space = text.find(' ');
  return {text.substr(0, space), text.substr(space + 1)};
}

Vocabulary parse(const Json& root) {
  require_gpt2_rules(root);
  Vocabulary vocabulary{.byte_level = is_set(root, "pre_tokenizer")};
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
    piece_at(token.at("id")) = token.at("content");
    vocabulary.special.push_back(token.at("id"));
  }
  const ByteSpelling spelling;
  for (const auto& [text, id] : ids.items()) {
    std::string& piece = piece_at(id);
    if (piece.empty()) piece = vocabulary.byte_level ? spelling.read(text) : text;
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
  return vocabulary;
}

}  // namespace

Vocabulary load_vocabulary(const std::filesystem::path& path, std::int64_t most_bytes) {
  const std::string text = read_json_text(path, most_bytes);
  try {
    return parse(Json::parse(text));
  } catch (const Unsupported& error) {
    unsupported("{} is not a kind of tokeniser that Shoal has: {}", path.string(), error.what());
  } catch (const std::exception& error) {
    fail("{} is damaged: {}", path.string(), error.what());
  }
}

std::string to_json(const Vocabulary& vocabulary) {
  const ByteSpelling spelling;
  std::vector<std::string> texts;
  for (const std::string& piece : vocabulary.pieces) {
    texts.push_back(vocabulary.byte_level ? spelling.spell(piece) : piece);
  }
  Json added = Json::array();
  for (const Token token : vocabulary.special) {
    texts[token] = vocabulary.pieces[token];
    Json& entry = added.emplace_back(Json{{"id", token}, {"content", texts[token]}});
    entry["special"] = true;
    for (const char* rule : {"single_word", "lstrip", "rstrip", "normalized"}) entry[rule] = false;
  }
  Json ids = Json::object();
  for (std::size_t token = 0; token < texts.size(); ++token) ids[texts[token]] = token;
  Json merges = Json::array();
  for (const auto& [left, right] : vocabulary.merges) {
    merges.push_back(texts[left] + " " + texts[right]);
  }

  Json root = {{"version", "1.0"}, {"added_tokens", added}, {"decoder", {{"type", "Fuse"}}}};
  root["model"] = {{"type", "BPE"}, {"vocab", ids}, {"merges", merges}};
  if (vocabulary.byte_level) {
    root["pre_tokenizer"] = root["decoder"] = {
        {"type", "ByteLevel"}, {"add_prefix_space", false}, {"trim_offsets", true}};
  }
  return root.dump() + "\n";
}

}  // namespace shoal::gpt
