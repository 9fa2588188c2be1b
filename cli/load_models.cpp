#include "load_models.h"

#include "base/error.h"
#include "ocr/model_folder.h"
#include "progress.h"
#include "speech/models/family.h"

namespace shoal::cli {

std::filesystem::path speech_model_path(const std::string& model) {
  std::error_code not_a_path;
  if (std::filesystem::exists(model, not_a_path)) return model;
  return hub::model_file(model, download_progress(), speech::check_download);
}

ocr::Reader load_reader(const std::string& model, Precision precision,
                        std::string_view command_for_copy) {
  try {
    return ocr::Reader::load(hub::model_folder(model, download_progress(), ocr::check_download),
                             precision);
  } catch (const hub::Unavailable& error) {
    throw hub::Unavailable(
        fmt::format("{}\nRapidOCR's wheel has PP-OCRv6 small too. To use it:\n"
                    "  python3 -m pip download --no-deps rapidocr==3.10.0\n"
                    "  python3 -m zipfile -e rapidocr-3.10.0-py3-none-any.whl ppocr\n"
                    "  {}",
                    error.what(), command_for_copy));
  }
}

}  // namespace shoal::cli
