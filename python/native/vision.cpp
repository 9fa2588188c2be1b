// Functions of images: convolution and pooling, and those of <shoal/vision.h> and <shoal/image.h>.

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <shoal/image.h>
#include <shoal/vision.h>

#include "windows.h"

SHOAL_CHOICES(shoal::vision::Filter, "'nearest', 'linear', 'cubic'");
SHOAL_CHOICES(shoal::vision::Align, "'edges', 'corners', 'first'");

namespace shoal::python {
namespace {

using namespace nb::literals;
using namespace vision;

Array resized(const Array& x, const Shape& size, Filter filter, Align align, bool antialias) {
  return resize(x, size, {filter, align, antialias});
}

Array mapped(const Array& x, const std::vector<Array>& coordinates, Filter filter, PadMode border,
             double fill) {
  return map_coordinates(x, coordinates, {filter, border, fill});
}

Array warped(const Array& x, const Array& matrix, const Shape& size, Filter filter, PadMode border,
             double fill) {
  return warp(x, matrix, size, {filter, border, fill});
}

Array rotated(const Array& x, double radians, std::optional<std::pair<double, double>> centre,
              Filter filter, PadMode border, double fill) {
  return rotate(x, radians, {filter, border, fill}, centre);
}

auto suppressed(const Array& boxes, const Array& scores, std::optional<std::int64_t> most,
                double overlap, std::optional<double> least_score, double sigma) {
  return non_max_suppression(boxes, scores, {most, overlap, least_score, sigma});
}

}  // namespace

void bind_windows(nb::module_& module) {
  define_windowed(module, "conv", conv, "weight", "groups"_a = 1,
                  "Cross-correlation. weight is [out channels, in channels / groups, kernel...].");
  define_windowed(module, "conv_transpose", conv_transpose, "weight", "groups"_a = 1,
                  "weight is [in channels, out channels / groups, kernel...].");
  define_windowed(module, "max_pool", max_pool, "kernel");
  define_windowed(module, "average_pool", average_pool, "kernel");
  define_windowed(module, "max_pool_with_indices", max_pool_with_indices, "kernel");
}

void bind_vision(nb::module_& module) {
  const auto filter = "filter"_a = Filter::linear;
  const auto border = "border"_a = PadMode::constant;
  const auto fill = "fill"_a = 0;
  const auto before = "before"_a = Shape();
  const auto after = "after"_a = Shape();
  const nb::kw_only named;
  module.def("resize", resized, "x"_a, "size"_a, named, filter, "align"_a = Align::edges,
             "antialias"_a = false, working, "size has the new lengths of the last axes.");
  module.def("map_coordinates", mapped, "x"_a, "coordinates"_a, named, filter, border, fill,
             working, "coordinates has an array [batch, points...] for each spatial axis.");
  module.def("warp", warped, "x"_a, "matrix"_a, "size"_a = Shape(), named, filter, border, fill,
             working, "matrix takes the (x, y, 1) of each pixel of the result to its source.");
  module.def("rotate", rotated, "x"_a, "radians"_a, named, "centre"_a = nb::none(), filter, border,
             fill, working, "Anticlockwise, about the point (x, y).");
  module.def("crop_and_resize", crop_and_resize, "x"_a, "boxes"_a, "images"_a, "size"_a, named,
             filter, fill, working, "A box is (y1, x1, y2, x2), from 0 to 1.");
  define_windowed(module, "dilate", dilate, "filter");
  module.def("depth_to_space", depth_to_space, "x"_a, "block"_a, working);
  module.def("space_to_depth", space_to_depth, "x"_a, "block"_a, working);
  module.def("space_to_batch", space_to_batch, "x"_a, "block"_a, before, after, working);
  module.def("batch_to_space", batch_to_space, "x"_a, "block"_a, before, after, working);
  module.def("non_max_suppression", suppressed, "boxes"_a, "scores"_a, named, "most"_a = nb::none(),
             "overlap"_a = 0.5, "least_score"_a = nb::none(), "sigma"_a = 0, working,
             "The positions of the chosen boxes, best first, and their scores.");
  module.def("load_image", load_image, "path"_a, working,
             "The first page, as uint8 [height, width, 3].");
  module.def("save_png", save_png, "path"_a, "pixels"_a, working,
             "Integers go from 0 to 255, and floats from 0 to 1.");
}

}  // namespace shoal::python
