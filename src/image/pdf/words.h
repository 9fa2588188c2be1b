#pragma once

#include "image/page.h"

namespace shoal::image {

/// The lines of words in the output of `pdftotext -tsv`.
std::vector<std::vector<PdfWord>> parse_words(const std::string& table, float pixels_per_point);

}  // namespace shoal::image
