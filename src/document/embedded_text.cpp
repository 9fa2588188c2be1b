#include "document/embedded_text.h"

#include "document/existing_text.h"
#include "document/source.h"
#include "ocr/known_text.h"
#include "ocr/layout/reading_order.h"

namespace shoal::document {

EmbeddedText embedded_text(const Page& page) {
  const std::vector<ocr::Found> found = existing_lines(page.source->stored.text);
  EmbeddedText text{{}, !ocr::has_other_marks(page.image, found)};
  if (found.empty()) return text;
  const auto longest =
      std::ranges::max_element(found, {}, [](const ocr::Found& line) { return line.box.length; });
  for (const ocr::Placed& placed : ocr::reading_order(found, longest->box.along)) {
    const ocr::Found& line = found[placed.index];
    text.lines.push_back(
        {line.text, 1, line.box.corners(), placed.row, {}, placed.block, placed.column, true});
  }
  return text;
}

}  // namespace shoal::document
