#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <shoal/ocr.h>

#include "casters.h"
#include "working.h"

namespace shoal::python {
namespace {

using namespace nb::literals;
using namespace ocr;

using Pixels = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::c_contig, nb::device::cpu>;

Image image_of(const Pixels& pixels) {
  const std::int64_t* shape = pixels.shape_ptr();
  return make_image({pixels.data(), pixels.size()}, shape[1], shape[0], shape[2]);
}

nb::ndarray<nb::numpy, std::uint8_t> pixels_of(Image& image) {
  const auto height = static_cast<std::size_t>(image.height);
  return {image.pixels.data(), {height, static_cast<std::size_t>(image.width), 3}};
}

}  // namespace

void bind_ocr(nb::module_& module) {
  nb::class_<Image>(module, "Image")
      .def_static("of", image_of, working)
      .def_prop_ro("pixels", pixels_of, nb::rv_policy::reference_internal);
  nb::class_<ImageReader>(module, "ImageReader")
      .def(nb::init<const std::filesystem::path&>(), "path"_a, working)
      .def(
          "__init__",
          [](ImageReader* self, const Bytes& file, const std::string& name) {
            new (self) ImageReader(span_of(file), name);
          },
          "file"_a.noconvert(), "name"_a, nb::keep_alive<1, 2>(), working)
      .def("next", &ImageReader::next, working);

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
      .def_ro("words", &Line::words);
  nb::class_<Reader>(module, "OcrReader")
      .def_static("load", &Reader::load, working)
      .def("read", &Reader::read, working)
      .def("detect", &Reader::detect, working);
}

}  // namespace shoal::python
