#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <shoal/document.h>

#include "casters.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace nb::literals;
using namespace ocr;
using document::ExistingText;
using document::Page;
using document::PageReader;
using document::SearchablePdf;

using Pixels = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

Image image_of(const Pixels& pixels) {
  const std::int64_t* shape = pixels.shape_ptr();
  return make_image({pixels.data(), pixels.size()}, shape[1], shape[0], shape[2]);
}

nb::ndarray<nb::numpy, std::uint8_t> pixels_of(Image& image) {
  const auto height = static_cast<std::size_t>(image.height);
  return {image.pixels.data(), {height, static_cast<std::size_t>(image.width), 3}};
}

ExistingText existing_text(bool redo) { return redo ? ExistingText::redo : ExistingText::keep; }

nb::bytes pdf_bytes(SearchablePdf& pdf) {
  std::string file;
  {
    const Working without_gil;
    pdf.write([&file](std::string_view piece) { file += piece; });
  }
  return nb::bytes(file.data(), file.size());
}

void bind_documents(nb::module_& module) {
  nb::class_<Page>(module, "OcrPage")
      .def_static(
          "of", [](const Pixels& pixels) { return Page{image_of(pixels)}; }, working)
      .def_prop_ro(
          "pixels", [](Page& page) { return pixels_of(page.image); },
          nb::rv_policy::reference_internal)
      .def_prop_ro("lines", [](const Page& page) { return page.lines; })
      .def(
          "read", [](Page& page, const Reader& reader) { page.lines = recognize(page, reader); },
          working)
      .def(
          "detect",
          [](Page& page, const Reader& reader) { page.lines = reader.detect(page.image); }, working)
      .def("markdown", [](const Page& page) { return document::to_markdown(page.lines); })
      .def("hocr", [](const Page& page, int index) { return document::hocr_page(index, page); });
  module.def("hocr_head", document::hocr_head);
  module.def("hocr_foot", document::hocr_foot);
  nb::class_<PageReader>(module, "PageReader")
      .def(
          "__init__",
          [](PageReader* self, const std::filesystem::path& path, bool redo) {
            new (self) PageReader(path, existing_text(redo));
          },
          "path"_a, "redo"_a, working)
      .def(
          "__init__",
          [](PageReader* self, const Bytes& file, const std::string& name, bool redo) {
            new (self) PageReader(span_of(file), name, existing_text(redo));
          },
          "file"_a.noconvert(), "name"_a, "redo"_a, nb::keep_alive<1, 2>(), working)
      .def("next", &PageReader::next, working);
  nb::class_<SearchablePdf>(module, "SearchablePdf")
      .def(nb::init<bool>(), "invalidate_signatures"_a)
      .def("add", &SearchablePdf::add, working)
      .def("finish", pdf_bytes);
}

}  // namespace

void bind_ocr(nb::module_& module) {
  nb::class_<Point>(module, "OcrPoint").def_ro("x", &Point::x).def_ro("y", &Point::y);
  nb::class_<Word>(module, "OcrWord")
      .def_ro("text", &Word::text)
      .def_ro("score", &Word::score)
      .def_ro("box", &Word::box);
  nb::class_<Line>(module, "OcrLine")
      .def_ro("text", &Line::text)
      .def_ro("score", &Line::score)
      .def_ro("box", &Line::box)
      .def_ro("row", &Line::row)
      .def_ro("words", &Line::words)
      .def_ro("block", &Line::block)
      .def_ro("column", &Line::column)
      .def_ro("embedded", &Line::embedded);
  nb::class_<Reader>(module, "OcrReader").def_static("load", &Reader::load, working);
  bind_documents(module);
}

}  // namespace shoal::python
