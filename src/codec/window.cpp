#include "codec/window.h"

#include "runtime/parallel.h"

namespace shoal::codec {

std::vector<Wanted> wanted_bricks(std::span<const std::byte> stream, const Directory& directory,
                                  const Window& window) {
  if (cells_of(window.extent) == 0) return {};
  const Bricks& bricks = directory.bricks;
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
