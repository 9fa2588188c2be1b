#pragma once

#include <shoal/precision.h>

#include <string>

namespace shoal::cli {

/// A PDF's text as Markdown, without its page numbers and running heads. `ocr_model` is loaded only
/// for a page that has more than its own text.
std::string read_pdf(const std::string& path, const std::string& ocr_model, Precision precision);

}  // namespace shoal::cli
