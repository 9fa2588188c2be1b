#include "commands/generate_model.h"

#include "hub/catalog.h"
#include "lm/models/stored_model.h"
#include "progress.h"

namespace shoal::cli {

std::filesystem::path language_model_folder(const std::string& model) {
  std::error_code not_a_path;
  if (std::filesystem::exists(model, not_a_path)) return model;
  const bool names_its_file = !hub::find_source(model).file.empty();
  return hub::model_folder(names_its_file ? model : model + ":model.safetensors",
                           download_progress(), gpt::check_download);
}

}  // namespace shoal::cli
