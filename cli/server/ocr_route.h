#pragma once

#include <shoal/ocr.h>

#include "server/work_queue.h"

namespace shoal::cli::server {

struct OcrModel {
  std::string id;
  ocr::Reader reader;
};

/// POST /v1/ocr
Handler ocr_handler(const std::optional<OcrModel>& model, WorkQueue& queue, std::size_t max_body);

}  // namespace shoal::cli::server
