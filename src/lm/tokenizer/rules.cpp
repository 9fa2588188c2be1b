#include "lm/tokenizer/rules.h"

#include <nlohmann/json.hpp>

#include "base/error.h"
#include "lm/tokenizer/unicode.h"
#include "text/replace.h"

namespace shoal::gpt {
namespace {

using Json = nlohmann::json;

/// Calls `read(type, step)` for a part of the file, or for each step if it is a Sequence.
template <class Read>
void for_each_step(const Json& part, const char* list, const Read& read) {
  if (part.is_null()) return;
  const std::string type = part.at("type");
  if (type != "Sequence") return read(type, part);
  for (const Json& step : part.at(list)) for_each_step(step, list, read);
}

Rules::Normalizer parse_normalizer(const std::string& type, const Json& step) {
  if (type == "NFC" || type == "NFD" || type == "NFKC" || type == "NFKD") {
    return [type](std::string_view text) {
      return normal_form(text, {.composed = type.ends_with('C'), .compatible = type[2] == 'K'});
    };
  }
  if (type == "Prepend") {
    return [prefix = step.at("prepend").get<std::string>()](std::string_view text) {
      return text.empty() ? std::string() : prefix + std::string(text);
    };
  }
  if (type == "Replace" && is_set(step.at("pattern"), "String")) {
    return [from = step["pattern"]["String"].get<std::string>(),
            to = step.at("content").get<std::string>()](std::string_view text) {
      return replace_all(text, from, to);
    };
  }
  unsupported("it uses the normalizer {}", type);
}

Rules::PreTokenizer split_by(std::string_view expression) {
  return [pattern = Pattern(expression)](std::string_view text, bool, const TextSink& sink) {
    pattern.split(text, sink);
  };
}

Rules::PreTokenizer parse_byte_level(const Json& step) {
  return [adds_space = is_set(step, "add_prefix_space"), splits = step.value("use_regex", true)](
             std::string_view text, bool, const TextSink& sink) {
    std::string spaced;
    if (adds_space && !text.starts_with(' ')) text = spaced.append(" ").append(text);
    while (!text.empty()) {
      const std::size_t length = splits ? word_length(text) : text.size();
      sink(text.substr(0, length));
      text.remove_prefix(length);
    }
  };
}

/// "always", "first" or "never". Older files have only add_prefix_space.
std::string prepend_scheme(const Json& step) {
  if (step.value("replacement", std::string(metaspace)) != metaspace) {
    unsupported("its Metaspace has the replacement {}", step["replacement"].dump());
  }
  return step.value("add_prefix_space", true) ? step.value("prepend_scheme", "always") : "never";
}

Rules::PreTokenizer parse_metaspace(const Json& step) {
  return [scheme = prepend_scheme(step), splits = step.value("split", true)](
             std::string_view text, bool at_start, const TextSink& sink) {
    std::string marked = replace_all(text, " ", metaspace);
    const bool prepends = scheme == "always" || (scheme == "first" && at_start);
    if (prepends && !marked.starts_with(metaspace)) marked.insert(0, metaspace);
    for (text = marked; !text.empty();) {
      const std::string_view word = text.substr(0, splits ? text.find(metaspace, 1) : text.npos);
      sink(word);
      text.remove_prefix(word.size());
    }
  };
}

Rules::PreTokenizer parse_pre_tokenizer(const std::string& type, const Json& step) {
  if (type == "ByteLevel") return parse_byte_level(step);
  if (type == "Metaspace") return parse_metaspace(step);
  if (type == "Digits")
    return split_by(is_set(step, "individual_digits") ? R"(\p{N})" : R"(\p{N}+)");
  if (type != "Split") unsupported("it uses the pre-tokenizer {}", type);
  if (step.at("behavior") != "Isolated" || !step.at("pattern").contains("Regex")) {
    unsupported("it uses a Split that is {} by {}", step["behavior"].dump(),
                step["pattern"].dump());
  }
  return split_by(step["pattern"]["Regex"].get<std::string>());
}

void read_decoder(const std::string& type, const Json& step, Rules& rules) {
  if (type == "Metaspace") {
    rules.decodes_metaspace = true;
    rules.strips_first_space = prepend_scheme(step) != "never";
  } else if (type == "Replace" && step.at("pattern").value("String", "") == metaspace &&
             step.at("content") == " ") {
    rules.decodes_metaspace = true;
  } else if (type == "Strip" && step.at("content") == " " && step.at("start") <= 1 &&
             step.at("stop") == 0) {
    rules.strips_first_space = step["start"] == 1;
  } else if (type != "ByteLevel" && type != "ByteFallback" && type != "Fuse") {
    unsupported("it uses the decoder {}", type);
  }
}

/// What it puts after the text is left out, since a prompt is to be continued.
void read_post_processor(const std::string& type, const Json& step, Rules& rules) {
  if (type == "ByteLevel") return;
  if (type != "TemplateProcessing") unsupported("it uses the post-processor {}", type);
  for (const Json& item : step.at("single")) {
    if (!item.contains("SpecialToken")) break;
    const std::string name = item["SpecialToken"].at("id");
    for (const Json& id : step.at("special_tokens").at(name).at("ids")) rules.opening.push_back(id);
  }
}

void read_model(const Json& model, Rules& rules) {
  // The oldest files do not name their model's type.
  const std::string type = model.value("type", model.contains("merges") ? "BPE" : "another");
  if (type != "BPE") unsupported("its model is {}, not BPE", type);
  for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    if (is_set(model, key)) unsupported("it uses {}", key);
  }
  if (is_set(model, "dropout") && model["dropout"] != 0) unsupported("it uses dropout");
  rules.ignore_merges = is_set(model, "ignore_merges");
  rules.byte_fallback = is_set(model, "byte_fallback");
  rules.fuse_unknown = is_set(model, "fuse_unk");
  if (is_set(model, "unk_token")) rules.unknown = model["unk_token"];
}

}  // namespace

bool is_set(const Json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && !found->is_null() && *found != false && *found != "";
}

std::shared_ptr<const Rules> parse_rules(const Json& root) {
  Rules rules;
  read_model(root.at("model"), rules);
  Json source = {{"version", "1.0"}, {"model", {{"type", "BPE"}}}};
  for (const auto& [key, value] : root["model"].items()) {
    if (key != "vocab" && key != "merges") source["model"][key] = value;
  }
  for (const char* part : {"normalizer", "pre_tokenizer", "post_processor", "decoder"}) {
    source[part] = root.value(part, Json());
  }
  rules.source = source.dump();

  using Type = const std::string&;
  for_each_step(source["normalizer"], "normalizers", [&](Type type, const Json& step) {
    rules.normalizers.push_back(parse_normalizer(type, step));
  });
  for_each_step(source["pre_tokenizer"], "pretokenizers", [&](Type type, const Json& step) {
    if (rules.byte_level) unsupported("it uses the pre-tokenizer {} after ByteLevel", type);
    rules.byte_level = type == "ByteLevel";
    rules.pre_tokenizers.push_back(parse_pre_tokenizer(type, step));
  });
  for_each_step(source["post_processor"], "processors",
                [&](Type type, const Json& step) { read_post_processor(type, step, rules); });
  for_each_step(source["decoder"], "decoders",
                [&](Type type, const Json& step) { read_decoder(type, step, rules); });
  return std::make_shared<Rules>(std::move(rules));
}

std::shared_ptr<const Rules> learnt_rules(bool byte_level) {
  Json root = {{"model", {{"type", "BPE"}}}, {"decoder", {{"type", "Fuse"}}}};
  if (byte_level) {
    root["pre_tokenizer"] = root["decoder"] = {
        {"type", "ByteLevel"}, {"add_prefix_space", false}, {"trim_offsets", true}};
  }
  return parse_rules(root);
}

}  // namespace shoal::gpt
