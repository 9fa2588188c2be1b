// Every tile has 128 threads and fits WebGPU's default workgroup memory. One of 256 threads is as
// fast only while the compiler stays within 128 registers, which a fused bias is enough to upset.

#include "backend/gpu/product/tiles.h"

#include <limits>

namespace shoal::gpu {
namespace {

bool wastes_little(std::int64_t size, std::int64_t step, std::int64_t least) {
  return 8 * round_up(size, step) <= 9 * round_up(size, least);
}

}  // namespace

void Tile::describe(Shader& shader) const {
  const std::int64_t b_quads = columns() * depth / 4;
  shader.set("threads_down", threads_down)
      .set("threads_across", threads_across)
      .set("thread_rows", thread_rows)
      .set("later_rows", thread_rows - 1)
      .set("thread_quads", thread_quads)
      .set("depth", depth)
      .set("slices", slices)
      .set("sliced", slices > 1)
      .set("slice_quads", depth / slices / 4)
      .set("a_loads", ceil_div(rows() * depth / 4, threads()))
      .set("b_loads", ceil_div(b_quads, threads()));
}

Tile large_tile(std::int64_t columns, std::int64_t depth) {
  Tile tile = columns <= 16                    ? Tile{32, 4, 4, 1, 16}
              : wastes_little(columns, 64, 32) ? Tile{16, 8, 8, 2, 16}
                                               : Tile{16, 8, 8, 1, 16};
  while (!wastes_little(depth, tile.depth, 4)) tile.depth /= 2;
  return tile;
}

Tile small_tile(std::int64_t depth) {
  return wastes_little(depth, 32, 16) ? Tile{8, 8, 8, 1, 32, 2} : Tile{16, 8, 4, 1, 16};
}

/// A core's figures were fitted on an H100. What matters is how they compare.
Split best_split(std::int64_t cores, const Tile& tile, std::int64_t groups, std::int64_t steps,
                 std::int64_t elements) {
  // A step multiplies, and stages both slabs.
  const auto depth = static_cast<double>(tile.depth);
  const double step = depth * (static_cast<double>(tile.rows() * tile.columns()) / 215e3 +
                               static_cast<double>(tile.rows() + tile.columns()) / 17e3);
  constexpr double steps_around = 2;  // to start a tile, and to store it
  constexpr std::int64_t resident = 3;
  constexpr double dispatch = 4;
  const double elements_summed = 3125 * static_cast<double>(cores);

  Split best{1, std::numeric_limits<double>::infinity()};
  const std::int64_t least = ceil_div(steps, most_steps);
  const std::int64_t most = std::min({steps / 3, cores, 4 * resident * cores / groups});
  for (std::int64_t parts = least; parts <= std::max(least, most); ++parts) {
    std::int64_t load = ceil_div(groups * parts, cores);
    if (load % resident == 1) ++load;  // a workgroup alone on its core waits half the time
    double time = static_cast<double>(load) *
                  (static_cast<double>(ceil_div(steps, parts)) + steps_around) * step;
    if (parts > 1) time += dispatch + static_cast<double>(parts * elements) / elements_summed;
    if (time < best.microseconds) best = {parts, time};
  }
  return best;
}

}  // namespace shoal::gpu
