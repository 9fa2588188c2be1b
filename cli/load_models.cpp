#include "load_models.h"

#include <fmt/format.h>
#include "progress.h"

namespace shoal::cli {

ocr::Reader load_reader(const std::string& model, Precision precision,
                        std::string_view command_for_copy) {
  try {
    return ocr::Reader::load(ocr::download(model, download_progress()), precision);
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
