#include <shoal/ocr.h>

#include "ocr/model_folder.h"

namespace shoal::ocr {

std::filesystem::path download(const std::string& model, const hub::Progress& progress) {
  return hub::model_folder(model, progress, check_download);
}

}  // namespace shoal::ocr
