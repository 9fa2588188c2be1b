#pragma once

#include <shoal/document.h>

#include "image/page.h"

namespace shoal::document {

struct Page::Source {
  image::Page stored;  ///< without its pixels
  ExistingText existing = ExistingText::keep;
  std::string place;  ///< the file and page, for messages
};

}  // namespace shoal::document
