#include "ocr/model_folder.h"

#include <shoal/ops.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <sstream>

#include "base/error.h"
#include "onnx/import/download.h"
#include "platform/files.h"
#include "text/encoding.h"

namespace shoal::ocr {
namespace {

namespace fs = std::filesystem;
using Words = std::initializer_list<std::string_view>;

/// Of settings or a dictionary. Parsed YAML takes a few hundred times the memory of its text.
constexpr std::int64_t most_file_bytes = 1 << 20;
/// An alias repeats a long entry at no cost to the file.
constexpr std::size_t most_entry_bytes = 100;
constexpr std::int64_t longest_crop_side = 1024;

/// Deep enough for an unpacked wheel: rapidocr/models/NAME.onnx. Hidden files are left out.
std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::follow_directory_symlink |
                                                     fs::directory_options::skip_permission_denied);
  for (; entry != end(entry); ++entry) {
    const bool hidden = entry->path().filename().string().starts_with('.');
    if (hidden || entry.depth() == 3) entry.disable_recursion_pending();
    if (!hidden && entry->is_regular_file()) files.push_back(entry->path());
  }
  std::ranges::sort(files);
  return files;
}

/// Whether a word of the file's name starts with one of `starts`. PaddlePaddle calls every file
/// "inference", and names its folder instead.
bool named_for(const fs::path& file, Words starts) {
  const std::string stem = lower_case(file.stem());
  const bool generic = stem == "inference" || stem == "model";
  std::string name =
      " " +
      (generic ? fs::weakly_canonical(fs::absolute(file).parent_path()).filename() : file.stem())
          .string();
  for (char& c : name) {
    const auto byte = static_cast<unsigned char>(c);
    c = std::isalpha(byte) != 0 ? static_cast<char>(std::tolower(byte)) : ' ';
  }
  return std::ranges::any_of(starts, [&](std::string_view start) {
    return name.find(fmt::format(" {}", start)) != std::string::npos;
  });
}

std::optional<fs::path> only_file(const std::vector<fs::path>& files, std::string_view extension,
                                  Words starts, std::string_view role) {
  std::optional<fs::path> found;
  for (const fs::path& file : files) {
    if (extension_of(file) != extension || !named_for(file, starts)) continue;
    if (found) {
      fail("the model folder has more than one {}: {} and {}; give a folder with one of each", role,
           found->string(), file.string());
    }
    found = file;
  }
  return found;
}

fs::path detector_among(const std::vector<fs::path>& files, const fs::path& folder) {
  if (const auto found = only_file(files, ".onnx", {"det"}, "detection network")) return *found;
  if (std::ranges::any_of(files, [](auto& file) { return extension_of(file) == ".pdiparams"; })) {
    unsupported(
        "{} is in Paddle's own format; use the makers' _onnx repositories, or convert it with "
        "paddle2onnx",
        folder.string());
  }
  fail("{} has no detection network: an .onnx file with \"det\" in its name or its folder's",
       folder.string());
}

/// A missing key gives a null node, on which `as` takes its fallback.
YAML::Node child(const YAML::Node& node, const char* key) {
  return node.IsMap() && node[key] ? node[key] : YAML::Node();
}

/// The settings of one step of preprocessing.
YAML::Node step(const YAML::Node& settings, const char* name) {
  for (const YAML::Node& entry : child(child(settings, "PreProcess"), "transform_ops")) {
    if (const YAML::Node found = child(entry, name); !found.IsNull()) return found;
  }
  return {};
}

template <class T>
void read_if_present(const YAML::Node& node, const char* key, T& value) {
  if (const YAML::Node found = child(node, key); !found.IsNull()) value = found.as<T>();
}

/// Loads a network, and lets `configure` read the settings that lie beside it, if any do.
template <class Model, class Configure>
Model load(const fs::path& file, Precision precision, const Configure& configure) {
  Model result{.network = {.file = file, .model = onnx::Model::load(file, {}, precision)}};
  const fs::path settings_file = in_any_case(fs::path(file).replace_extension(".yml"));
  try {
    const YAML::Node settings = fs::exists(settings_file)
                                    ? YAML::Load(read_text_file(settings_file, most_file_bytes))
                                    : YAML::Node();
    read_if_present(step(settings, "NormalizeImage"), "mean", result.network.mean);
    read_if_present(step(settings, "NormalizeImage"), "std", result.network.deviation);
    configure(result, settings);
  } catch (const YAML::DeepRecursion& error) {
    fail("{} is nested {} deep or more", settings_file.string(), error.depth());
  } catch (const YAML::Exception& error) {
    fail("{} is damaged: {}", settings_file.string(), error.what());
  }
  return result;
}

int crop_side(const ImageNetwork& network, std::int64_t pixels) {
  if (pixels > longest_crop_side) {
    unsupported("{} takes a side of {} pixels, and the limit is {}", network.file.string(), pixels,
                longest_crop_side);
  }
  return static_cast<int>(pixels);
}

void configure_detector(DetectorModel& detector, const YAML::Node& settings) {
  const YAML::Node after = child(settings, "PostProcess");
  read_if_present(after, "thresh", detector.pixel_threshold);
  read_if_present(after, "box_thresh", detector.box_threshold);
  read_if_present(after, "unclip_ratio", detector.growth);
}

void configure_classifier(ClassifierModel& classifier, const YAML::Node& settings) {
  // Only PP-LCNet's text-line orientation networks have a fixed size.
  const auto& dims = classifier.network.model.inputs().at(0).dims;
  std::array<std::int64_t, 2> size{};
  if (dims && dims->size() == 4) {
    size = {(*dims)[3].length.value_or(0), (*dims)[2].length.value_or(0)};
  }
  read_if_present(step(settings, "ResizeImage"), "size", size);
  if (size[0] <= 0 || size[1] <= 0 || size == std::array<std::int64_t, 2>{192, 48}) return;
  classifier.width = crop_side(classifier.network, size[0]);
  classifier.height = crop_side(classifier.network, size[1]);
  classifier.stretches = true;
  classifier.network.blue_first = false;
  classifier.network.mean = {0.485F, 0.456F, 0.406F};
  classifier.network.deviation = {0.229F, 0.224F, 0.225F};
}

std::vector<std::string> dictionary_lines(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  std::vector<std::string> entries;
  std::istringstream lines{std::string(text)};
  for (std::string line; std::getline(lines, line);) {
    if (line.ends_with('\r')) line.pop_back();
    entries.push_back(line);
  }
  while (!entries.empty() && entries.back().empty()) entries.pop_back();
  return entries;
}

void configure_recognizer(RecognizerModel& recognizer, const YAML::Node& settings,
                          const std::vector<fs::path>& files) {
  const ImageNetwork& network = recognizer.network;
  const auto& dims = network.model.inputs().at(0).dims;
  if (dims && dims->size() == 4 && (*dims)[2].length > 0) {
    recognizer.height = crop_side(network, (*dims)[2].length.value_or(0));
  }
  for (const YAML::Node& entry : child(child(settings, "PostProcess"), "character_dict")) {
    recognizer.dictionary.push_back(entry.IsNull() ? "~" : entry.as<std::string>());
    if (recognizer.dictionary.back().size() > most_entry_bytes) {
      fail("the dictionary of {} has an entry of over {} bytes", network.file.string(),
           most_entry_bytes);
    }
  }
  if (!recognizer.dictionary.empty()) return;
  const auto& metadata = network.model.metadata();
  if (const auto stored = metadata.find("character"); stored != metadata.end()) {
    recognizer.dictionary = dictionary_lines(stored->second);
  } else if (const auto file = only_file(files, ".txt", {"dict", "keys"}, "dictionary")) {
    recognizer.dictionary = dictionary_lines(read_text_file(*file, most_file_bytes));
  } else {
    fail("{} has no dictionary: put its inference.yml, or its list as dict.txt, beside it",
         network.file.string());
  }
}

}  // namespace

Array ImageNetwork::run(const Array& pixels, int rank) const {
  std::vector<float> gain;
  std::vector<float> offset;
  for (int c = 0; c < 3; ++c) {
    gain.push_back(1 / (255 * deviation[c]));
    offset.push_back(-mean[c] / deviation[c]);
  }
  const Array planes = transpose(blue_first ? slice(pixels, 3, {}, {}, -1) : pixels, {0, 3, 1, 2});
  const Array input =
      astype(planes, DType::f32) * Array(gain, {3, 1, 1}) + Array(offset, {3, 1, 1});
  const Array output = model.run(std::vector{astype(input, model.inputs().at(0).dtype)}).at(0);
  if (output.ndim() != rank) {
    fail("{} is not the PP-OCR network that its name says: its output has {} axes, not {}",
         file.string(), output.ndim(), rank);
  }
  return astype(output, DType::f32);
}

void check_download(const hub::Offers& files) {
  std::vector<fs::path> paths;
  for (const hub::Offer& file : files) paths.push_back(file.path);
  detector_among(paths, "the repository");
  onnx::check_download(files);
}

ModelFolder load_model_folder(const fs::path& folder, Precision precision) {
  if (!fs::is_directory(folder)) {
    fail("{} is not a folder; OCR needs one with a detection and a recognition network",
         folder.string());
  }
  const std::vector<fs::path> files = files_under(folder);
  const fs::path detector = detector_among(files, folder);
  const auto classifier = only_file(files, ".onnx", {"cls", "textline"}, "angle classifier");
  const auto recognizer = only_file(files, ".onnx", {"rec"}, "recognition network");
  ModelFolder models{load<DetectorModel>(detector, precision, configure_detector), {}, {}};
  if (classifier)
    models.classifier = load<ClassifierModel>(*classifier, precision, configure_classifier);
  if (recognizer) {
    models.recognizer = load<RecognizerModel>(
        *recognizer, precision,
        [&](auto& model, const auto& settings) { configure_recognizer(model, settings, files); });
  }
  return models;
}

}  // namespace shoal::ocr
