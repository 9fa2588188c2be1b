#include "generate_model.h"

#include "gpt/stored_model.h"
#include "io/hub_catalog.h"
#include "progress.h"

namespace shoal::cli {

std::filesystem::path language_model_folder(const std::string& model) {
  std::error_code not_a_path;
  if (std::filesystem::exists(model, not_a_path) || !hub::find_source(model).file.empty()) {
    return hub::model_folder(model, download_progress());
  }
  // A model of another kind is refused before its weights are fetched.
  gpt::read_config(hub::model_folder(model + ":config.json", download_progress()) / "config.json");
  return hub::model_folder(model + ":model.safetensors", download_progress());
}

}  // namespace shoal::cli
