#include "server/speakers.h"

#include <algorithm>
#include <array>

#include "platform/files.h"
#include "server/http.h"

namespace shoal::cli::server {
namespace {

/// For each of OpenAI's voices, one of Kokoro's and one of Kitten's.
const std::map<std::string, std::array<const char*, 2>> stand_ins = {
    {"alloy", {"af_alloy", "Luna"}},  {"ash", {"am_adam", "Bruno"}},
    {"ballad", {"bm_george", "Leo"}}, {"cedar", {"am_fenrir", "Jasper"}},
    {"coral", {"af_heart", "Rosie"}}, {"echo", {"am_echo", "Jasper"}},
    {"fable", {"bm_fable", "Hugo"}},  {"marin", {"af_kore", "Rosie"}},
    {"nova", {"af_nova", "Kiki"}},    {"onyx", {"am_onyx", "Bruno"}},
    {"sage", {"af_sarah", "Luna"}},   {"shimmer", {"af_bella", "Bella"}},
    {"verse", {"am_michael", "Leo"}}};

bool has_voice(const speech::Model& model, std::string_view name) {
  return speech::find_voice(model.voices(), name).has_value();
}

const speech::Model& choose_model(std::span<const SpeechModel> models, const std::string& name,
                                  const std::string& voice) {
  const auto named = std::ranges::find(models, name, &SpeechModel::id);
  if (named != models.end()) return named->model;
  if (name.empty() || is_openai_model(name)) {
    // Many programs let people type a voice, but not a model.
    const std::string first_of_mix = voice.substr(0, voice.find_first_of(",+:("));
    const auto owner = std::ranges::find_if(
        models, [&](const SpeechModel& each) { return has_voice(each.model, first_of_mix); });
    return (owner == models.end() ? models.front() : *owner).model;
  }
  std::string message = "the model \"" + name + "\" is not loaded; for speech, the server has:";
  for (const SpeechModel& each : models) message += " " + each.id;
  throw HttpError(404, "model_not_found", message, "model");
}

}  // namespace

bool is_openai_model(std::string_view name) {
  return name.starts_with("tts-1") || name.starts_with("gpt-4o-mini-tts");
}

Speaker choose_speaker(std::span<const SpeechModel> models, const std::string& model,
                       const std::string& voice) {
  const speech::Model& chosen = choose_model(models, model, voice);
  const auto found = stand_ins.find(lower_case(voice));
  if (found == stand_ins.end() || has_voice(chosen, voice)) return {&chosen, voice};
  for (const char* stand_in : found->second) {
    if (has_voice(chosen, stand_in)) return {&chosen, stand_in};
  }
  return {&chosen, ""};
}

}  // namespace shoal::cli::server
