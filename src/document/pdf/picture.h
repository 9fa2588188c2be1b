#pragma once

#include "document/source.h"

namespace shoal::document {

/// What a page needs to show an image.
struct Picture {
  explicit Picture(const Page& page);

  double width;  ///< in points
  double height;
  std::string dictionary;  ///< of the image's stream
  std::string data;
  std::string operators;  ///< which draw it, under the name /Scan
};

}  // namespace shoal::document
