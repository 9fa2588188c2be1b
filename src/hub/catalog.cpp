#include "hub/catalog.h"

#include <algorithm>
#include <array>

#include "base/error_kinds.h"
#include "platform/files.h"

namespace shoal::hub {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<std::string>;

/// A model may be a few networks, as OCR's three are. More than this is a collection.
constexpr std::size_t max_networks = 4;

constexpr const char* gpt_weights = "model.safetensors";

/// `language` chooses a recogniser for other scripts than the generation's own.
ShortName ppocr(std::string name, std::string_view description, std::string_view generation,
                std::string_view language = "") {
  return {std::move(name),
          fmt::format("OCR: {}", description),
          {fmt::format("PaddlePaddle/PP-OCR{}_det_onnx", generation),
           fmt::format("PaddlePaddle/{}PP-OCR{}_rec_onnx", language, generation),
           "PaddlePaddle/PP-LCNet_x0_25_textline_ori_onnx"}};
}

ShortName ppocr_for(std::string_view name, std::string_view scripts, std::string_view prefix) {
  return ppocr(fmt::format("ppocr-v5-{}", name), scripts, "v5_mobile", fmt::format("{}_", prefix));
}

ShortName kitten(std::string name, std::string_view size, std::string_view repository) {
  return {std::move(name),
          fmt::format("Speech: Kitten TTS 0.8 {}", size),
          {fmt::format("KittenML/kitten-tts-{}", repository)}};
}

ShortName kokoro(std::string name, std::string description, std::string file) {
  return {std::move(name),
          std::move(description),
          {"onnx-community/Kokoro-82M-v1.0-ONNX"},
          std::move(file)};
}

/// The voice en_US-john-medium lies in en/en_US/john/medium.
ShortName piper(const std::string& voice) {
  std::string folders = voice;
  std::ranges::replace(folders, '-', '/');
  return {voice,
          "Speech: a Piper voice; any other goes by its name too",
          {"rhasspy/piper-voices"},
          fmt::format("{}/{}/{}.onnx", voice.substr(0, voice.find('_')), folders, voice)};
}

Source source_of(const ShortName& known, const std::string& file) {
  const Paths& repositories = known.repositories;
  if (repositories.size() > 1) {
    if (!file.empty()) fail("{} is several repositories, so it takes no file name", known.name);
    return {known.name, repositories, ""};
  }
  if (file.empty() && !known.file.empty()) return {known.name, repositories, known.file};
  return {repositories.front(), repositories, file};
}

/// The hub's rule for an owner or a repository. It also keeps cache folders distinct.
bool is_hub_word(std::string_view word) {
  const auto is_inner = [](unsigned char c) { return c == '-' || c == '.'; };
  const auto is_allowed = [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || is_inner(c);
  };
  return !word.empty() && word.size() <= 96 && std::ranges::all_of(word, is_allowed) &&
         !is_inner(word.front()) && !is_inner(word.back()) && word.find("--") == word.npos &&
         word.find("..") == word.npos;
}

bool is_gguf(const std::string& path) { return extension_of(path) == ".gguf"; }

bool is_other_format(const fs::path& path) {
  static constexpr std::array extensions = {".ckpt",    ".gguf", ".h5",          ".mlmodel",
                                            ".msgpack", ".ort",  ".ot",          ".pdiparams",
                                            ".pt",      ".pth",  ".safetensors", ".tflite"};
  const std::string name = path.filename();
  return name.starts_with("pytorch_model") || name.starts_with("openvino_model") ||
         std::ranges::find(extensions, path.extension()) != extensions.end();
}

/// Whether `path` is `base` with a suffix, as model_fp16.onnx is of model.onnx.
bool is_variant_of(std::string_view path, std::string_view base) {
  const std::string_view stem = base.substr(0, base.rfind('.'));
  return path != base && path.starts_with(stem) &&
         std::string_view("_-.").find(path[stem.size()]) != std::string_view::npos;
}

std::string some_of(const Paths& paths) {
  constexpr std::size_t shown = 10;
  std::string text;
  for (std::size_t i = 0; i < std::min(shown, paths.size()); ++i) text += "\n  " + paths[i];
  if (paths.size() > shown) text += fmt::format("\n  and {} more", paths.size() - shown);
  return text;
}

Paths main_networks(const Paths& networks, const std::string& model) {
  if (networks.empty()) {
    unsupported("{} has no ONNX file; to download another file, name it as {}:FILE", model, model);
  }
  for (const char* usual : {"model.onnx", "onnx/model.onnx"}) {
    if (std::ranges::find(networks, usual) != networks.end()) return {usual};
  }
  Paths plain = networks;
  std::erase_if(plain, [&](const std::string& path) {
    return std::ranges::any_of(networks,
                               [&](const auto& base) { return is_variant_of(path, base); });
  });
  if (plain.size() > max_networks) {
    fail("{} holds many models; name one as {}:FILE{}", model, model, some_of(plain));
  }
  return plain;
}

/// The files that make up `file`: itself, or its parts if it is split.
Paths parts_of(const std::string& file, const Paths& listed, const std::string& repository) {
  const auto with = [&](const std::string& start, const std::string& end) {
    Paths found = listed;
    std::erase_if(found,
                  [&](auto& path) { return !path.starts_with(start) || !path.ends_with(end); });
    return found;
  };
  if (std::ranges::count(listed, file) > 0) {
    const std::size_t number = is_gguf(file) ? file.rfind("-00001-of-") : file.npos;
    return number == file.npos ? Paths{file}
                               : with(file.substr(0, number), file.substr(number + 6));
  }
  const std::string index = file + ".index.json";
  if (file.ends_with(gpt_weights) && std::ranges::count(listed, index) > 0) {
    const std::string stem = file.substr(0, file.rfind('.'));
    Paths parts = with(stem + '-', ".safetensors");
    std::ranges::copy(with(file + '-', ".safetensors"), std::back_inserter(parts));
    parts.push_back(index);
    return parts;
  }
  if (const Paths others = with("", ".gguf"); !others.empty()) {
    fail("{0} has no file {1}; name one of its GGUF files as {0}:FILE{2}", repository, file,
         some_of(others));
  }
  const Paths networks = with("", ".onnx");
  fail("{} has no file {}{}{}", repository, file,
       networks.empty() ? "" : "; its ONNX files are:", some_of(networks));
}

}  // namespace

const std::vector<ShortName>& short_names() {
  static const std::vector<ShortName> names = {
      ppocr("ppocr-v6-small", "PP-OCRv6 small; Latin, Chinese, Japanese", "v6_small"),
      ppocr("ppocr-v6-tiny", "PP-OCRv6 tiny; Latin, Chinese", "v6_tiny"),
      ppocr("ppocr-v5-mobile", "PP-OCRv5 mobile; Latin, Chinese, Japanese", "v5_mobile"),
      ppocr_for("arabic", "Arabic script, Latin", "arabic"),
      ppocr_for("cyrillic", "Cyrillic, Latin", "cyrillic"),
      ppocr_for("devanagari", "Devanagari, Latin", "devanagari"),
      ppocr_for("east-slavic", "Cyrillic of Russian, Belarusian, Ukrainian; Latin", "eslav"),
      ppocr_for("english", "Latin of English", "en"),
      ppocr_for("greek", "Greek, Latin", "el"),
      ppocr_for("korean", "Korean, Latin", "korean"),
      ppocr_for("latin", "Latin, with accents", "latin"),
      ppocr_for("tamil", "Tamil, Latin", "ta"),
      ppocr_for("telugu", "Telugu, Latin", "te"),
      ppocr_for("thai", "Thai, Latin", "th"),
      {"minilm", "Sentence embeddings: all-MiniLM-L6-v2", {"Xenova/all-MiniLM-L6-v2"}},
      piper("en_US-ljspeech-medium"),
      kokoro("kokoro", "Speech: Kokoro-82M", "onnx/model.onnx"),
      kokoro("kokoro-int8", "Speech: Kokoro-82M, quantised", "onnx/model_quantized.onnx"),
      kitten("kitten-nano", "nano", "nano-0.8-fp32"),
      kitten("kitten-nano-int8", "nano, quantised", "nano-0.8-int8"),
      kitten("kitten-micro", "micro", "micro-0.8"),
      kitten("kitten-mini", "mini", "mini-0.8"),
      {"gpt2", "Text: GPT-2, 124M parameters", {"openai-community/gpt2"}, gpt_weights},
      {"distilgpt2", "Text: DistilGPT2, 82M parameters", {"distilbert/distilgpt2"}, gpt_weights},
  };
  return names;
}

Source find_source(const std::string& model) {
  const std::size_t colon = model.find(':');
  const std::string name = model.substr(0, colon);
  const std::string file = colon == model.npos ? "" : model.substr(colon + 1);

  // A GPT's repository also has ONNX files, which are not what its name is taken to mean.
  const auto known = std::ranges::find_if(short_names(), [&](const ShortName& each) {
    return each.name == name || (each.file == gpt_weights && each.repositories.front() == model);
  });
  if (known != short_names().end()) return source_of(*known, file);
  if (is_piper_voice(name)) return source_of(piper(name), file);
  const std::size_t slash = name.find('/');
  if (slash != name.npos && is_hub_word(name.substr(0, slash)) &&
      is_hub_word(name.substr(slash + 1)) && !is_onnx(name)) {
    return {name, {name}, file};
  }
  if (slash != name.npos || is_onnx(name)) {
    throw SystemError(ENOENT, model + ": no such file, folder or repository");
  }
  fail("\"{}\" is not a folder, a repository (owner/name) or a name in `shoal models list`", model);
}

bool is_piper_voice(std::string_view name) {
  static constexpr std::array qualities = {"-x_low", "-low", "-medium", "-high"};
  return std::ranges::count(name, '-') == 2 && name.find('_') < name.find('-') &&
         name.find_first_of("/\\:.") == name.npos && name.find("--") == name.npos &&
         std::ranges::any_of(qualities, [&](const char* end) { return name.ends_with(end); });
}

bool is_onnx(const std::string& path) { return extension_of(path) == ".onnx"; }

bool is_variant_of_usual(const fs::path& path) {
  return is_onnx(path) && is_variant_of(path.filename().string(), "model.onnx");
}

std::vector<RemoteFile> select_files(const std::vector<RemoteFile>& listing, const Source& source) {
  Paths listed;
  Paths networks;
  for (const RemoteFile& file : listing) {
    listed.push_back(file.path);
    if (is_onnx(file.path)) networks.push_back(file.path);
  }
  const Paths chosen = source.file.empty()
                           ? main_networks(networks, source.id)
                           : parts_of(source.file, listed, source.repositories.front());

  // A network's own files extend its name: model.onnx_data, voice.onnx.json.
  const auto belongs_to = [](const Paths& owners, const std::string& path) {
    return std::ranges::any_of(owners, [&](const auto& owner) { return path.starts_with(owner); });
  };
  const auto is_beside_chosen = [&](const fs::path& path) {
    if (!path.has_parent_path() || path.parent_path() == "voices") return true;
    return std::ranges::any_of(chosen, [&](const fs::path& network) {
      return network.parent_path() == path.parent_path();
    });
  };
  std::vector<RemoteFile> selected = listing;
  std::erase_if(selected, [&](const RemoteFile& file) {
    if (belongs_to(chosen, file.path)) return false;
    // A GGUF file holds all that it needs.
    return is_gguf(source.file) || belongs_to(networks, file.path) || is_other_format(file.path) ||
           !is_beside_chosen(file.path);
  });
  return selected;
}

}  // namespace shoal::hub
