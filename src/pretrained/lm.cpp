#include <shoal/gpt.h>

#include "hub/catalog.h"
#include "lm/models/stored_model.h"

namespace shoal::gpt {

std::filesystem::path download(const std::string& model, const hub::Progress& progress) {
  std::error_code not_a_path;
  if (std::filesystem::exists(model, not_a_path)) return model;
  const bool names_its_file = !hub::find_source(model).file.empty();
  return hub::model_folder(names_its_file ? model : model + ":model.safetensors", progress,
                           check_download);
}

}  // namespace shoal::gpt
