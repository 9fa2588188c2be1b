// Every tile has 128 threads and fits WebGPU's default workgroup memory. One of 256 threads is as
// fast only while the compiler stays within 128 registers, which a fused bias is enough to upset.

#include "backend/gpu/product/tiles.h"

#include <limits>

namespace shoal::gpu {
namespace {

bool wastes_little(std::int64_t size, std::int64_t step, std::int64_t least) {
  return 8 * round_up(size, step) <= 9 * round_up(size, least);
}

/// How many workgroups share a core.
constexpr std::int64_t resident = 3;

/// `time_of` gives the microseconds that a core takes for some workgroups of so many steps each.
template <class Time>
Split cheapest_split(std::int64_t cores, std::int64_t groups, std::int64_t steps,
                     std::int64_t elements, const Time& time_of) {
  constexpr double dispatch = 4;
  const double elements_summed = 3125 * static_cast<double>(cores);

  Split best{1, std::numeric_limits<double>::infinity()};
  const std::int64_t least = ceil_div(steps, most_steps);
  const std::int64_t most = std::min({steps / 3, cores, 4 * resident * cores / groups});
  for (std::int64_t parts = least; parts <= std::max(least, most); ++parts) {
    double time =
        time_of(ceil_div(groups * parts, cores), static_cast<double>(ceil_div(steps, parts)));
    if (parts > 1) time += dispatch + static_cast<double>(parts * elements) / elements_summed;
    if (time < best.microseconds) best = {parts, time};
  }
  return best;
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

std::int64_t MatrixTile::loads(const MatrixUnits& units, int operand) const {
  return ceil_div((operand == 0 ? rows() : columns()) * depth / 8,
                  subgroups[0] * subgroups[1] * units.greatest_subgroup);
}

void MatrixTile::describe(Shader& shader, const MatrixUnits& units, std::array<bool, 2> along_depth,
                          std::int64_t together) const {
  const std::int64_t threads = subgroups[0] * subgroups[1] * units.greatest_subgroup;
  std::int64_t staged = 0;
  for (const int operand : {0, 1}) {
    const std::int64_t extent = operand == 0 ? rows() : columns();
    const std::string suffix = std::to_string(operand);
    const bool paired = along_depth.at(operand) && depth <= 2 * side && extent % (2 * side) == 0 &&
                        threads / (depth / 8) % (2 * side) == 0;
    staged += extent * depth / 8 + (paired ? extent / 2 : along_depth.at(operand) ? extent : depth);
    shader.set("along" + suffix, along_depth.at(operand))
        .set("paired" + suffix, paired)
        .set("fragments" + suffix, fragments.at(operand))
        .set("loads" + suffix, loads(units, operand));
  }
  const std::int64_t count = subgroups[0] * subgroups[1];
  const std::int64_t quads = fragments[1] * side / 4;
  const std::int64_t shares = ceil_div(side * quads, threads);
  units.describe(shader, count, threads, staged, side * (quads + 2));
  for (std::int64_t held = 0; held < count * shares; ++held) {
    shader.set("held" + std::to_string(held / shares) + '_' + std::to_string(held % shares), held);
  }
  shader.set("rows", rows())
      .set("columns", columns())
      .set("depth", depth)
      .set("depth_fragments", depth / side)
      .set("subgroups_across", subgroups[1])
      .set("shares", shares)
      .set("later_held", count * shares - 1)
      .set("together", std::clamp(together, shares, count * shares));
}

std::vector<MatrixTile> matrix_tiles(const MatrixUnits& units, std::int64_t columns,
                                     bool sizes_vary, bool a_along_depth) {
  const std::int64_t side = units.side;
  if (units.are_emulated) return {{side, {2, 2}, {2, 1}, 2 * side}};
  // An H100's core shares 48 KiB among its workgroups, and each of these takes at most half.
  const MatrixTile wide{side, {2, 2}, {4, 4}, 32};
  const MatrixTile shorter{side, {2, 2}, {3, 4}, 32};
  const MatrixTile low{side, {1, 4}, {4, 2}, 32};
  const MatrixTile narrow{side, {4, 1}, {a_along_depth ? 3 : 2, 4}, 32};
  const MatrixTile small{side, {2, 2}, {2, 2}, 64};
  if (columns <= 2 * side) return {{side, {4, 1}, {2, 2}, 32}};
  if (!wastes_little(columns, wide.columns(), narrow.columns())) return {narrow, small};
  if (!a_along_depth) return {wide, small};
  if (!sizes_vary) return {wide, shorter, low, small};
  constexpr std::int64_t of_transformer = 768;
  return columns >= of_transformer ? std::vector{wide, shorter, small} : std::vector{wide, small};
}

// The cores' figures were fitted on an H100. What matters is how they compare.

Split best_split(std::int64_t cores, const Tile& tile, std::int64_t groups, std::int64_t steps,
                 std::int64_t elements) {
  // A step multiplies, and stages both slabs.
  const auto depth = static_cast<double>(tile.depth);
  const double step = depth * (static_cast<double>(tile.rows() * tile.columns()) / 215e3 +
                               static_cast<double>(tile.rows() + tile.columns()) / 17e3);
  constexpr double steps_around = 2;  // to start a tile, and to store it
  return cheapest_split(cores, groups, steps, elements, [&](std::int64_t load, double each) {
    if (load % resident == 1) ++load;  // a workgroup alone on its core waits half the time
    return static_cast<double>(load) * (each + steps_around) * step;
  });
}

Split best_split(std::int64_t cores, const MatrixTile& tile, std::int64_t groups,
                 std::int64_t steps, std::int64_t elements) {
  const auto rows = static_cast<double>(tile.rows());
  const auto columns = static_cast<double>(tile.columns());
  const double step =
      static_cast<double>(tile.depth) * (rows * columns / 3.8e6 + rows / 19e3 + columns / 28e3);
  constexpr double waiting = 0.17;  // in each step of a workgroup that is alone on its core
  const double around = rows * columns / 5e3;
  // Beside these kernels, partial sums are slow to write too.
  return cheapest_split(cores, groups, steps, 3 * elements / 2,
                        [&](std::int64_t load, double each) {
                          return static_cast<double>(load) * (each * step + around) +
                                 static_cast<double>(load % 2) * each * waiting;
                        });
}

}  // namespace shoal::gpu
