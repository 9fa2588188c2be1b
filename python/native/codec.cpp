#include <shoal/codec.h>

#include "casters.h"
#include "working.h"

SHOAL_CHOICES(shoal::codec::Target, "'lossless', 'abs', 'rel', 'psnr'");
SHOAL_CHOICES(shoal::codec::Effort, "'default', 'max'");

namespace shoal::python {
namespace {

using namespace nb::literals;
using namespace codec;

template <class Source>
nb::bytes stream_of(const Source& source, const Options& options) {
  std::vector<std::byte> stream;
  {
    const Working work;
    compress(source, options, [&](std::span<const std::byte> piece) {
      stream.insert(stream.end(), piece.begin(), piece.end());
    });
  }
  return nb::bytes(stream.data(), stream.size());
}

nb::bytes compress_cells(const nb::ndarray<nb::ro, nb::device::cpu>& cells, DType dtype,
                         const Options& options) {
  return stream_of(
      Field{cells.data(), dtype, Shape(cells.shape_ptr(), cells.shape_ptr() + cells.ndim()),
            Shape(cells.stride_ptr(), cells.stride_ptr() + cells.ndim())},
      options);
}

Selection selection_of(const Shape& starts, const Shape& stops, int level) {
  Selection selection{.level = level};
  for (std::size_t axis = 0; axis < starts.size(); ++axis) {
    selection.region.push_back({starts[axis], stops.at(axis)});
  }
  return selection;
}

}  // namespace

void bind_codec(nb::module_& module) {
  nb::class_<Options>(module, "CodecOptions")
      .def(nb::init<Target, double, std::optional<double>, Effort, bool>(), "target"_a, "value"_a,
           "fill"_a.none(), "effort"_a, "rewritable"_a);
  module.def("compress_array", stream_of<Array>).def("compress_cells", compress_cells);

  nb::class_<Selection>(module, "CodecSelection").def_static("of", selection_of);
  using Cells = nb::ndarray<std::uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
  nb::class_<Reader>(module, "CodecReader")
      .def(
          "__init__", [](Reader* self, const Bytes& stream) { new (self) Reader(span_of(stream)); },
          "stream"_a.noconvert(), nb::keep_alive<1, 2>(), working)
      .def_prop_ro("dtype", [](const Reader& reader) { return reader.info().dtype; })
      .def_prop_ro("shape", [](const Reader& reader) { return reader.info().shape; })
      .def_prop_ro("bound", [](const Reader& reader) { return reader.info().bound; })
      .def("shape_of", &Reader::shape)
      .def(
          "read",
          [](const Reader& reader, const Selection& selection, const Cells& cells) {
            reader.read(selection, std::as_writable_bytes(std::span(cells.data(), cells.size())));
          },
          "selection"_a, "cells"_a.noconvert(), working);
}

}  // namespace shoal::python
