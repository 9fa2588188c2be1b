#include "codec/gpu/batch.h"

#include "codec/cpu/wavelet.h"
#include "graph/evaluate.h"

namespace shoal::codec {
namespace {

static_assert(sizeof(GpuBrick) == 144 && sizeof(Table) == 1153 * sizeof(std::uint32_t));

const gpu::KernelFiles& kernel_files() {
  static const gpu::KernelFiles files{
#include "embedded_kernels.inc"
  };
  return files;
}

std::int32_t ordinal_of(float value) {
  return std::bit_cast<std::int32_t>(std::abs(value)) * (value < 0 ? -1 : 1);
}

Quad hop_of(Extent cells) {
  cells[0] = gpu::group_threads + 1;
  return quad_of(coordinates_of(gpu::group_threads, cells));
}

Shader lifting(std::string kernel, bool merges) {
  Shader shader{std::move(kernel)};
  shader.set("change", merges ? "-=" : "+=").set("merges", merges);
  for (int step = 0; step < 4; ++step) {
    const int factor = merges ? 3 - step : step;
    shader.set(fmt::format("factor{}", step), lifting_factors[factor])
        .set(fmt::format("lifts_odds{}", step), factor % 2 == 0)
        .set(fmt::format("lifts{}", step), 11 - step);
  }
  return shader;
}

std::array<float, 2> floats_of(const std::optional<Extreme>& extreme, float none) {
  if (!extreme) return {none, none};
  return {static_cast<float>(extreme->value), static_cast<float>(extreme->limit)};
}

}  // namespace

Quad quad_of(const Extent& extent) {
  Quad quad{};
  std::ranges::copy(extent, quad.begin());
  return quad;
}

std::string wgsl_of(const Extent& extent) {
  return fmt::format("vec4({}u)", fmt::join(quad_of(extent), "u, "));
}

GpuBrick::GpuBrick(const Extent& cells) : extent(quad_of(cells)), hop(hop_of(cells)) {}

GpuBrick::GpuBrick(const Extent& cells, const Grid& grid)
    : extent(quad_of(cells)),
      hop(hop_of(cells)),
      least(floats_of(grid.least, -INFINITY)),
      greatest(floats_of(grid.greatest, INFINITY)),
      exponent(grid.exponent),
      low(grid.low),
      high(grid.high),
      step(grid.step),
      avoided(grid.avoided) {}

GpuBrick& GpuBrick::coded_by(const Recipe& recipe, const Grid& grid) {
  centre = recipe.is_wavelet() ? grid.centre() : 0;
  limits = limits_of(grid, recipe);
  return *this;
}

GpuNode::GpuNode(const TreeNode& node, const Place& place, int number)
    : splits(quad_of(node.splits)),
      phase(quad_of(node.phase)),
      offset(place.offset),
      band(number) {}

Backend* current_gpu() {
  Backend& backend = Backend::of(current_device());
  return backend.is_host() ? nullptr : &backend;
}

std::int64_t batch_cells(Backend& gpu) {
  // A brick keeps only 32 threads busy, so each core wants eight or more at once.
  constexpr std::int64_t core_cells = 1'250'000;
  return core_cells * std::clamp<std::int64_t>(dynamic_cast<gpu::Gpu&>(gpu).cores(), 8, 128);
}

std::int64_t bricks_in_batch(Backend& gpu, std::int64_t cells, std::int64_t other_bytes) {
  // The largest of the other buffers take 8 bytes a cell, and a few hundred for each brick.
  const std::int64_t brick_bytes = std::max(8 * (cells + 128), other_bytes);
  return std::min(gpu.info().max_array_bytes, 8 * batch_cells(gpu)) / brick_bytes;
}

bool suits_gpu(const Grid& grid) {
  const std::uint32_t largest =
      std::max(-grid.low, grid.high + (grid.avoided == grid.high ? 1 : 0));
  return !grid.ordinal && grid.unit == 0 && grid.low_bits == 0 && grid.base == 0 &&
         largest <= 1U << 24U && grid.exponent >= -149 &&
         grid.exponent + static_cast<int>(std::bit_width(largest)) <= 128;
}

Parameters with_valid(Parameters parameters, const simd::Valid& valid) {
  constexpr float largest = std::numeric_limits<float>::max();
  return parameters.add("fill", ordinal_of(static_cast<float>(valid.fill)))
      .add("least", ordinal_of(std::max(static_cast<float>(valid.least), -largest)))
      .add("greatest", ordinal_of(std::min(static_cast<float>(valid.greatest), largest)));
}

float float_at(std::int32_t ordinal) {
  return std::bit_cast<float>(std::abs(ordinal)) * (ordinal < 0 ? -1.0F : 1.0F);
}

GpuBatch::GpuBatch(Backend& gpu, const Extent& nominal, const std::vector<GpuBrick>& bricks)
    : gpu_(gpu),
      nominal_(nominal),
      count_(std::ssize(bricks)),
      bricks_(upload(gpu, bricks)),
      plan_(gpu) {}

void GpuBatch::add(Shader shader, Parameters parameters, std::vector<Bound> buffers,
                   std::int64_t brick_groups, double brick_cost) {
  if (brick_groups == 0) return;
  shader.own_files = &kernel_files();
  shader.libraries = {"brick"};
  parameters.add("arena_cells", arena_cells()).add("brick_groups", brick_groups);
  buffers.push_back({"bricks", "Brick", bricks_});
  std::vector<Memory> memories;
  for (Bound& buffer : buffers) {
    shader.bindings.push_back(
        {buffer.name, DType::u32,
         buffer.is_written ? gpu::Access::write_plain : gpu::Access::read_plain, buffer.element});
    memories.push_back(std::move(buffer.memory));
  }
  const auto custom = std::make_shared<gpu::CustomShader>(std::move(shader), std::move(parameters),
                                                          count_ * brick_groups,
                                                          static_cast<double>(count_) * brick_cost);
  const auto lock = planning_lock();
  plan_.add_custom(custom->shader.kernel, {custom}, memories, {count_, arena_cells()});
}

void GpuBatch::add_for_cells(Shader shader, Parameters parameters, std::vector<Bound> buffers,
                             std::int64_t cells) {
  add(std::move(shader), std::move(parameters), std::move(buffers),
      ceil_div(cells, 8 * gpu::group_threads), 2 * gpu::moving_cost(cells));
}

void GpuBatch::add_for_segments(Shader shader, Parameters parameters, std::vector<Bound> buffers) {
  add(std::move(shader), std::move(parameters), std::move(buffers), segments(),
      2 * gpu::moving_cost(arena_cells()));
}

void GpuBatch::add_transform(const Recipe& recipe, bool merges,
                             const std::array<Memory, 2>& arenas) {
  constexpr std::int64_t pairs_of_a_row_group = 1020;
  constexpr std::int64_t pairs_of_a_column_thread = 8;
  const Shader rows = lifting("lift_rows", merges);
  const Shader columns = lifting("lift_columns", merges);
  const std::vector<Place> places = recipe.places(nominal_);
  for (std::size_t order = 0; order < places.size(); ++order) {
    const std::size_t index = merges ? places.size() - 1 - order : order;
    const TreeNode& node = recipe.nodes[index];
    if (node.is_band()) continue;
    Parameters parameters;
    add_struct(parameters, "node", "Node", GpuNode(node, places[index], -1));
    add_axis(parameters, node.axis).add("high_offset", places[node.high_child].offset);
    const bool in_rows = node.axis == last_axis;
    Extent threads = places[index + 1].extent;
    if (!in_rows) threads[node.axis] = ceil_div(threads[node.axis], pairs_of_a_column_thread);
    const int source = (node.depth + (merges ? 1 : 0)) % 2;
    add(in_rows ? rows : columns, parameters,
        {{"source", "i32", arenas[source]}, {"result", "i32", arenas[1 - source], true}},
        ceil_div(cells_of(threads), in_rows ? pairs_of_a_row_group : gpu::group_threads),
        gpu::moving_cost(cells_of(places[index].extent)));
  }
}

void GpuBatch::run() {
  plan_.finish();
  std::ignore = plan_.run({});
}

void GpuBatch::flush() {
  run();
  gpu_.submit_now();
  plan_ = Plan(gpu_);
}

Parameters& add_axis(Parameters& parameters, int axis) {
  std::vector<std::uint32_t> unit(axes);
  unit[axis] = 1;
  return parameters.add_block("axis", "vec4u", unit);
}

}  // namespace shoal::codec
