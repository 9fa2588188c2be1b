// The calls of shoal/ocr.

#include <shoal/ocr.h>

#include "models.h"

namespace shoal::web {
namespace {

val corners(const std::array<ocr::Point, 4>& box) {
  return to_list(box, [](ocr::Point point) { return object_of("x", point.x, "y", point.y); });
}

val describe_word(const ocr::Word& word) {
  return object_of("text", word.text, "score", word.score, "box", corners(word.box));
}

val describe_line(const ocr::Line& line) {
  return object_of("text", line.text, "score", line.score, "box", corners(line.box), "row",
                   line.row, "block", line.block, "words", to_list(line.words, describe_word));
}

val load(const val& request) {
  const Precision precision = precision_of(request, Precision::automatic);
  objects()[get<int>(request, "id")] =
      ocr::Reader::load(locate_model(request, ocr::download), precision);
  return val::undefined();
}

Image image_from(const val& pixels) {
  constexpr std::int64_t rgba = 4;
  const std::vector<std::byte> bytes = bytes_from(pixels["data"]);
  return make_image({reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size()},
                    get<int>(pixels, "width"), get<int>(pixels, "height"), rgba);
}

val read_image(const val& request) {
  const auto lines = object<ocr::Reader>(request["id"]).read(image_from(request["pixels"]));
  return object_of("text", ocr::to_text(lines), "lines", to_list(lines, describe_line));
}

}  // namespace

std::map<std::string, Handler> module_calls() { return {{"load", load}, {"read", read_image}}; }

}  // namespace shoal::web
