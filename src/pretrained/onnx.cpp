#include <shoal/onnx.h>

#include "onnx/import/download.h"

namespace shoal::onnx {

std::filesystem::path download(const std::string& model, const hub::Progress& progress) {
  return hub::model_file(model, progress, check_download);
}

}  // namespace shoal::onnx
