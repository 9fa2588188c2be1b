#include "codec/window.h"

#include "runtime/parallel.h"

namespace shoal::codec {

std::pair<Shape, Shape> resolve(const Shape& shape, const Selection& selection) {
  constexpr int coarsest_level = 30;
  if (selection.level < 0 || selection.level > coarsest_level) {
    fail("the level must be from 0 to {}, but is {}", coarsest_level, selection.level);
  }
  if (selection.region.size() > shape.size()) {
    fail("the region has {} ranges, but the shape is {}", selection.region.size(),
         to_string(shape));
  }
  std::pair<Shape, Shape> result;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto [start, stop] =
        axis < selection.region.size() ? selection.region[axis] : Range{0, shape[axis]};
    if (start < 0 || start > stop || stop > shape[axis]) {
      fail("the range {}:{} does not lie within axis {} of the shape {}", start, stop, axis,
           to_string(shape));
    }
    result.first.push_back(start);
    result.second.push_back(ceil_div(stop - start, std::int64_t{1} << selection.level));
  }
  return result;
}

Window window_of(const Shape& shape, const Selection& selection) {
  const auto [origin, lengths] = resolve(shape, selection);
  Window window{on_four_axes(shape, origin, 0), on_four_axes(shape, lengths, 1), selection.level};
  // The empty axis may be one that was dropped.
  if (element_count(lengths) == 0) window.extent = {};
  return window;
}

std::vector<std::int64_t> bricks_in(const Bricks& bricks, const Window& window) {
  if (cells_of(window.extent) == 0) return {};
  Box touched{};
  for (int axis = 0; axis < axes; ++axis) {
    const std::int64_t last = window.origin[axis] + ((window.extent[axis] - 1) << window.level);
    touched.origin[axis] = window.origin[axis] / bricks.brick[axis];
    touched.extent[axis] = last / bricks.brick[axis] + 1 - touched.origin[axis];
  }
  const Extent strides = strides_of(bricks.across);
  std::vector<std::int64_t> indices;
  for (std::int64_t at = 0; at < cells_of(touched.extent); ++at) {
    const std::int64_t index =
        offset_of(touched.origin, strides) + offset_of(coordinates_of(at, touched.extent), strides);
    if (cells_of(window.part_in(bricks.box(index)).extent) > 0) indices.push_back(index);
  }
  return indices;
}

std::vector<Wanted> wanted_bricks(std::span<const std::byte> stream, const Directory& directory,
                                  const Window& window) {
  const Bricks& bricks = directory.bricks;
  const std::vector<std::int64_t> indices = bricks_in(bricks, window);
  std::vector<Wanted> wanted(indices.size());
  parallel_for(std::ssize(indices), [&](std::int64_t at) {
    const Box box = bricks.box(indices[at]);
    wanted[at] = {box,
                  read_record(checked_record(stream, directory, indices[at]), directory.info.dtype,
                              box.extent, directory.model, directory.info.version)};
  });
  return wanted;
}

}  // namespace shoal::codec
