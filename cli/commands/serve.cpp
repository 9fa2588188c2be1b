#include <algorithm>
#include <sstream>

#include "base/error_kinds.h"
#include "command.h"
#include "load_models.h"
#include "platform/files.h"
#include "precision_option.h"
#include "progress.h"
#include "server/service.h"
#include "speech/errors.h"
#include "text/encoding.h"

namespace shoal::cli {
namespace {

namespace fs = std::filesystem;

/// What clients call a model. Of a local one, they learn only the last part of its path.
std::string id_of(const std::string& model) {
  std::error_code not_a_path;
  if (!fs::exists(model, not_a_path)) return model;
  fs::path path = fs::absolute(model).lexically_normal();
  if (!path.has_filename()) path = path.parent_path();
  const std::string extension = extension_of(path);
  return extension == ".onnx" || extension == ".gguf" ? path.stem() : path.filename();
}

/// A GPU that was lost, or that failed amid its work, gives this error from then on.
bool gpu_has_failed() try {
  current_device().synchronize();
  return false;
} catch (const MachineError&) {
  return true;
}

class Serve : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("--port", port_, "0 picks a free one").shown_as("P").between(0, 65'535);
    arguments.add("--host", host_, "The address to listen on; 0.0.0.0 is all of them")
        .shown_as("ADDRESS");
    arguments.add("--model", speech_models_, "A speech model; repeat it for several").shown_as("M");
    arguments.add("--voice-folder", voice_folder_, "Where Kokoro's voices are").shown_as("DIR");
    arguments.add("--lexicon", lexicon_, "Lines of `word = respelling` or `word = /IPA/`")
        .shown_as("FILE");
    arguments.add("--ocr-model", ocr_model_, "An OCR model").shown_as("M");
    if constexpr (SHOAL_HAS_LM) {
      arguments.add("--chat-model", chat_models_, "A language model; repeat it for several")
          .shown_as("M");
      arguments.add("--parallel", parallel_chats_, "How many chats are decoded in one batch")
          .shown_as("N")
          .between(1, 64);
    }
    arguments.add("--api-key", key_, "Clients must send it; by default, SHOAL_API_KEY")
        .shown_as("KEY")
        .noting(has_key_);
    arguments.add("--api-key-file", key_file_, "Read the key from a file")
        .shown_as("FILE")
        .noting(has_key_file_);
    arguments
        .add("--allow-origin", origins_, "A site whose pages may use it; repeat it for several")
        .shown_as("URL");
    arguments.add("--allow-host", hosts_, "Another name for this machine; repeat it for several")
        .shown_as("NAME");
    arguments
        .add("--queue", max_waiting_, "How many requests may wait, for speech, OCR and chat each")
        .shown_as("N")
        .between(0, 200);
    arguments.add("--max-upload", max_upload_mib_, "The largest body for OCR")
        .shown_as("MIB")
        .between(1, 4096);
    precision_.declare_with_quantized(arguments);
    arguments.add_device_options();
  }

  void run(Report& /*report*/) override {
    if (precision_.is_quantized() && chat_models_.empty()) {
      throw UsageError("--precision q8 and q4 need a --chat-model");
    }
    server::Access access{api_key()};
    for (const std::string& origin : origins_) access.allow_origin(origin);
    for (const std::string& host : hosts_) access.allow_host(host);
    // Before the models, so that a port in use fails at once.
    const ListeningSocket socket = listen_on(host_, port_);
    access.on_loopback = socket.is_loopback;
    if (access.key.empty() && !socket.is_loopback) {
      notice("anyone who can reach this machine can use the server; SHOAL_API_KEY sets a key");
    }
    server::Service::Settings settings{
        {}, {}, access, max_waiting_, std::size_t(max_upload_mib_) << 20U};
    if (!lexicon_.empty()) settings.lexicon = speech::load_lexicon(lexicon_);
    load_models(settings);
    server::Service service(std::move(settings));

    DeferredInterrupts interrupts;
    server::HttpServer http(
        socket.descriptor, [&](const server::Request& request) { return service.route(request); },
        [&](const server::Request& request) { return service.access().cors_headers(request); });
    const bool is_ipv6 = host_.find(':') != std::string::npos;
    notice(
        fmt::format("serving on http://{}:{}", is_ipv6 ? "[" + host_ + "]" : host_, socket.port));
    while (!interrupts.any() && !gpu_has_failed()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
    notice("finishing the accepted requests; another signal stops at once");
    http.drain();
    interrupts.forget();
    current_device().synchronize();  // throws if it was lost, so that a supervisor starts anew
  }

  [[nodiscard]] std::string api_key() const {
    if (has_key_ && has_key_file_)
      throw UsageError("give either --api-key or --api-key-file, not both");
    const std::optional<std::string> given = has_key_file_ ? decode_text(read_file(key_file_))
                                             : has_key_    ? key_
                                                           : environment("SHOAL_API_KEY");
    if (!given) return "";
    std::string key;
    std::string rest;
    std::istringstream(*given) >> key >> rest;
    if (key.empty() || !rest.empty() ||
        std::ranges::any_of(key, [](char c) { return c < '!' || c > '~'; })) {
      throw UsageError("the API key must be one word of printable ASCII");
    }
    return key;
  }

  void load_chat_models(server::Service::Settings& settings) const {
    settings.parallel_chats = parallel_chats_;
    for (const std::string& name : chat_models_) {
      const std::string id = id_of(name);
      if (std::ranges::count(settings.chat, id, &server::ChatModel::id) > 0) {
        throw UsageError("two chat models would both be called " + id);
      }
      if constexpr (SHOAL_HAS_LM) {
        settings.chat.push_back(server::load_chat_model(name, id, precision_.value()));
      }
    }
  }

  void load_models(server::Service::Settings& settings) const {
    load_chat_models(settings);
    const Precision precision =
        precision_.is_quantized() ? Precision::automatic : precision_.value();
    bool took_voice_folder = false;
    const auto add_speech = [&](const std::string& name) {
      const std::string id = id_of(name);
      if (std::ranges::count(settings.speech, id, &server::SpeechModel::id) > 0) {
        throw UsageError("two speech models would both be called " + id);
      }
      const fs::path path = speech::download(name, download_progress());
      try {
        settings.speech.push_back({id, speech::Model::load(path, voice_folder_, precision)});
        took_voice_folder = true;
      } catch (const speech::UnusedVoiceFolder&) {
        settings.speech.push_back({id, speech::Model::load(path, {}, precision)});
      }
    };
    const auto add_ocr = [&](const std::string& name) {
      settings.ocr = {id_of(name),
                      load_reader(name, precision,
                                  fmt::format("shoal serve --model {} --ocr-model ppocr",
                                              default_speech_model))};
    };
    for (const std::string& name : speech_models_) add_speech(name);
    if (!voice_folder_.empty() && !took_voice_folder) {
      throw UsageError("only Kokoro takes --voice-folder; add --model kokoro");
    }
    if (!ocr_model_.empty()) add_ocr(ocr_model_);
    if (!speech_models_.empty() || !ocr_model_.empty() || !chat_models_.empty()) return;

    // Nobody asked for either default by name, so one that can be had is enough.
    const auto try_default = [](const auto& add, const char* name) {
      try {
        add(name);
      } catch (const hub::Unavailable& error) {
        notice(fmt::format("{} is left out: {}", name, error.what()));
      }
    };
    try_default(add_speech, default_speech_model);
    try_default(add_ocr, default_ocr_model);
    if (settings.speech.empty() && !settings.ocr)
      fail("there is no model to serve; see --model and --ocr-model");
  }

  int port_ = 8000;
  std::string host_ = "127.0.0.1";
  std::vector<std::string> speech_models_;
  std::string voice_folder_;
  std::string lexicon_;
  std::string ocr_model_;
  std::vector<std::string> chat_models_;
  int parallel_chats_ = 8;
  std::vector<std::string> origins_;
  std::vector<std::string> hosts_;
  std::string key_;
  std::string key_file_;
  bool has_key_ = false;
  bool has_key_file_ = false;
  int max_waiting_ = 16;
  int max_upload_mib_ = 32;
  PrecisionOption precision_{"auto"};
};

const Registration<Serve> serve_command("serve", "Serve chat, speech and OCR over HTTP");

}  // namespace
}  // namespace shoal::cli
