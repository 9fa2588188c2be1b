#include <shoal/gpt.h>

#include "hub/catalog.h"
#include "lm/models/stored_model.h"
#include "platform/files.h"

namespace shoal::gpt {

std::filesystem::path download(const std::string& model, const hub::Progress& progress) {
  std::error_code not_a_path;
  if (std::filesystem::exists(model, not_a_path)) return model;
  const std::string file = hub::find_source(model).file;
  const std::filesystem::path folder = hub::model_folder(
      file.empty() ? model + ":model.safetensors" : model, progress, check_download);
  return extension_of(file) == ".gguf" ? folder / file : folder;
}

}  // namespace shoal::gpt
