#include "lm/chat/text_format.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <utility>

#include "base/context.h"
#include "text/encoding.h"
#include "text/replace.h"
#include "text/utf8.h"

namespace shoal::gpt {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::json;

/// What the template writes after the text of the last of `roles`. Nothing, if the template fails.
std::string written_after(const ChatTemplate& chat_template,
                          std::initializer_list<const char*> roles) try {
  constexpr std::string_view last = "Last words";
  std::vector<Message> messages;
  for (const char* role : roles) messages.push_back({role, "Hello"});
  messages.back().content = last;
  const std::string text = chat_template.render(messages, messages.back().role == "user");
  const std::size_t place = text.rfind(last);
  return place == text.npos ? "" : text.substr(place + last.size());
} catch (const Error&) {
  return {};  // a chat will report it
}

/// Configurations name ids that a smaller vocabulary lacks, such as GPT-2's default of 50256.
void add_end(TextFormat& format, std::optional<std::int64_t> token) {
  if (!token || *token < 0 || *token >= format.tokenizer.size()) return;
  if (std::ranges::count(format.ends, *token) == 0)
    format.ends.push_back(static_cast<Token>(*token));
}

/// `ids` is one id, a list of them, or null.
void add_ends(TextFormat& format, const Json& ids) {
  for (const Json& id : ids) add_end(format, id.get<std::int64_t>());
}

/// A base model's EOS is often not the token with which its template ends a turn.
void set_chat_template(TextFormat& format, const std::string& source) {
  if (source.empty()) return;
  const std::string after_reply = written_after(
      format.chat_template.emplace(source, format.named_tokens), {"user", "assistant"});
  for (const AddedToken& added : format.tokenizer.vocabulary().added) {
    if (added.special && trim_start(after_reply).starts_with(format.tokenizer.piece(added.token))) {
      add_end(format, added.token);
    }
  }
}

/// Calls `read` with the file's object, or with an empty one if there is no such file.
template <class Read>
void with_config(const TextFiles& files, const fs::path& path, const Read& read) {
  const auto found = files.find(path.filename());
  const std::string_view text = found == files.end() ? std::string_view("{}") : found->second;
  try {
    check_json_depth(text);
    const Json config = Json::parse(text);
    if (!config.is_object()) fail("it is not a JSON object");
    read(config);
  } catch (const std::exception& error) {
    fail("{} is damaged: {}", path.string(), error.what());
  }
}

/// Each is a string, or an object with the string as its content.
void read_named_tokens(const Json& config, NamedTokens& tokens) {
  for (const char* name : {"bos_token", "eos_token", "unk_token", "pad_token", "sep_token"}) {
    if (!is_set(config, name)) continue;
    tokens.emplace(name, config[name].is_object() ? config[name].at("content") : config[name]);
  }
}

/// It is a string, or a list of templates with names.
std::string default_template(const Json& config) {
  if (!is_set(config, "chat_template")) return {};
  const Json& templates = config["chat_template"];
  if (!templates.is_array()) return templates;
  for (const Json& entry : templates) {
    if (entry.at("name") == "default") return entry.at("template");
  }
  return {};
}

TextFormat format_of_gguf(const Json& metadata) {
  TextFormat format{Tokenizer(gguf_vocabulary(metadata))};
  const Tokenizer& tokenizer = format.tokenizer;
  const auto id_of = [&](std::string_view name) {
    return metadata.value(fmt::format("tokenizer.ggml.{}_token_id", name), std::int64_t{-1});
  };
  for (const auto& [name, key] : {std::pair{"bos_token", "bos"},
                                  {"eos_token", "eos"},
                                  {"unk_token", "unknown"},
                                  {"pad_token", "padding"}}) {
    const std::int64_t id = id_of(key);
    if (id < 0 || id >= tokenizer.size()) continue;
    format.named_tokens[name] = repair_utf8(tokenizer.vocabulary().pieces[id]);
  }
  format.ends.clear();
  for (const char* key : {"eos", "eot", "eom"}) add_end(format, id_of(key));
  // The file keeps only one of the model's EOS tokens, so llama.cpp knows the others by their text.
  for (const char* text :
       {"<|endoftext|>", "<|end_of_text|>", "<|eot_id|>", "<|eom_id|>", "<|im_end|>", "</s>"}) {
    if (tokenizer.is_special(tokenizer.find(text).value_or(-1)))
      add_end(format, tokenizer.find(text));
  }
  set_chat_template(format, metadata.value("tokenizer.chat_template", ""));
  return format;
}

}  // namespace

TextFormat::TextFormat(Tokenizer tokenizer_of_model)
    : tokenizer(std::move(tokenizer_of_model)), opening(tokenizer.rules().opening) {
  add_end(*this, tokenizer.find(end_of_text));
}

void TextFormat::ensure_chat_template() {
  if (chat_template) return;
  if (ends.empty()) {
    fail("the model has no end-of-text token to end a reply with, so it cannot learn chats");
  }
  const std::string bos = tokenizer.decode(opening);
  if (!bos.empty()) named_tokens["bos_token"] = bos;
  named_tokens["eos_token"] = tokenizer.piece(ends.front());
  chat_template = ChatTemplate::plain(named_tokens["eos_token"], bos);
}

TextStream TextFormat::stream_after(std::span<const Token> prompt) const {
  bool at_start = std::ranges::all_of(prompt, [&](Token t) { return tokenizer.is_special(t); });
  if (!at_start && chat_template && tokenizer.rules().strips_first_space) {
    // Spaces are left out, since encoding may have put one after each special token.
    const auto squeeze = [](std::string_view text) { return replace_all(text, " ", ""); };
    const std::string heading = squeeze(written_after(*chat_template, {"user"}));
    at_start = !trim_start(heading).empty() && squeeze(tokenizer.decode(prompt)).ends_with(heading);
  }
  return TextStream(tokenizer, at_start);
}

TextFormat parse_text_format(const TextFiles& files, const fs::path& source) {
  const auto vocabulary = files.find("tokenizer.json");
  if (vocabulary == files.end()) unsupported("{} has no tokenizer.json", source.string());
  const std::string name = (source / vocabulary->first).string();
  in_context(name, [&] { check_json_depth(vocabulary->second); });
  TextFormat format{Tokenizer(parse_vocabulary(vocabulary->second, name))};
  const Tokens usual_ends = std::exchange(format.ends, {});

  std::string chat_template;
  with_config(files, source / "tokenizer_config.json", [&](const Json& config) {
    read_named_tokens(config, format.named_tokens);
    chat_template = default_template(config);
    format.tokenizer_config = config.dump();
  });
  with_config(files, source / "special_tokens_map.json",
              [&](const Json& config) { read_named_tokens(config, format.named_tokens); });
  if (const auto eos = format.named_tokens.find("eos_token"); eos != format.named_tokens.end()) {
    add_end(format, format.tokenizer.find(eos->second));
  }
  // As in transformers, the first of these two takes the place of the second.
  const char* ids =
      files.contains("generation_config.json") ? "generation_config.json" : "config.json";
  with_config(files, source / ids, [&](const Json& config) {
    add_ends(format, config.value("eos_token_id", Json()));
    if (files.contains("generation_config.json")) format.generation_config = config.dump();
  });
  if (format.ends.empty()) format.ends = usual_ends;

  if (const auto file = files.find("chat_template.jinja"); file != files.end()) {
    chat_template = file->second;
    if (valid_length(chat_template) < chat_template.size()) {
      fail("{} is not UTF-8 text", (source / file->first).string());
    }
  }
  set_chat_template(format, chat_template);
  return format;
}

TextFormat read_text_format(const fs::path& folder) {
  TextFiles files;
  const auto read = [&](const char* name, bool required) {
    if (!required && !fs::exists(folder / name)) return;
    files[name] = read_text_file(folder / name, most_json_bytes);
  };
  for (const char* name : text_file_names) read(name, name == text_file_names.front());
  read("config.json", false);
  return parse_text_format(files, folder);
}

TextFormat gguf_text_format(const Json& metadata) {
  try {
    return format_of_gguf(metadata);
  } catch (const Unsupported& error) {
    unsupported("its tokeniser is not a kind that Shoal has: {}", error.what());
  } catch (const std::exception& error) {
    fail("its tokeniser is damaged: {}", error.what());
  }
}

TextFiles text_files(const TextFormat& format) {
  if (format.tokenizer.size() == 0) fail("the model has no tokeniser to write");
  Json config = Json::parse(format.tokenizer_config);
  // The class that takes tokenizer.json as it is.
  config.emplace("tokenizer_class", "PreTrainedTokenizerFast");
  config.emplace("clean_up_tokenization_spaces", false);
  for (const auto& [name, text] : format.named_tokens) config[name] = text;
  if (!format.ends.empty())
    config.emplace("eos_token", format.tokenizer.decode({&format.ends[0], 1}));
  if (format.chat_template && format.chat_template->source() != default_template(config)) {
    config["chat_template"] = format.chat_template->source();
  }
  Json generation = Json::parse(format.generation_config);
  generation.erase("_from_model_config");
  if (!format.ends.empty()) generation["eos_token_id"] = format.ends;
  return {{"tokenizer.json", to_json(format.tokenizer.vocabulary())},
          {"tokenizer_config.json", config.dump(2) + "\n"},
          {"generation_config.json", generation.dump(2) + "\n"}};
}

}  // namespace shoal::gpt
