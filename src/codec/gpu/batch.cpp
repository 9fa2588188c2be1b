#include "codec/gpu/batch.h"

#include "codec/cpu/wavelet.h"
#include "graph/evaluate.h"

namespace shoal::codec {
namespace {

static_assert(sizeof(GpuBrick) == 128 && sizeof(Table) == 1153 * sizeof(std::uint32_t));

const gpu::KernelFiles& kernel_files() {
  static const gpu::KernelFiles files{
#include "embedded_kernels.inc"
  };
  return files;
}

/// As `Node` in shaders/brick.wgsl.
std::vector<std::uint32_t> node_words(const TreeNode& node, const Place& place, int band) {
  std::vector<std::uint32_t> words(node.splits.begin(), node.splits.end());
  words.insert(words.end(), node.phase.begin(), node.phase.end());
  words.insert(words.end(),
               {static_cast<std::uint32_t>(place.offset), static_cast<std::uint32_t>(band), 0, 0});
  return words;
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

GpuBrick::GpuBrick(const Extent& cells, const Grid& grid, const Recipe& recipe)
    : extent(quad_of(cells)),
      least(floats_of(grid.least, -INFINITY)),
      greatest(floats_of(grid.greatest, INFINITY)),
      exponent(grid.exponent),
      low(grid.low),
      high(grid.high),
      step(grid.step),
      avoided(grid.avoided),
      centre(recipe.is_wavelet() ? grid.centre() : 0),
      limits(limits_of(grid, recipe)) {}

Backend* current_gpu() {
  Backend& backend = Backend::of(current_device());
  return backend.is_host() ? nullptr : &backend;
}

bool suits_gpu(const Grid& grid) {
  const std::uint32_t largest =
      std::max(-grid.low, grid.high + (grid.avoided == grid.high ? 1 : 0));
  return !grid.ordinal && grid.unit == 0 && grid.low_bits == 0 && grid.base == 0 &&
         largest <= 1U << 24U && grid.exponent >= -149 &&
         grid.exponent + static_cast<int>(std::bit_width(largest)) <= 128;
}

GpuBatch::GpuBatch(Backend& gpu, const Extent& nominal, const std::vector<GpuBrick>& bricks)
    : nominal_(nominal), count_(std::ssize(bricks)), bricks_(upload(gpu, bricks)), plan_(gpu) {}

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
      ceil_div(cells, gpu::group_threads), 2 * gpu::moving_cost(cells));
}

void GpuBatch::add_transform(const Recipe& recipe, bool merges,
                             const std::array<Memory, 2>& arenas) {
  Shader shader{"lift"};
  shader.set("change", merges ? "-=" : "+=");
  shader.set("merges", merges);
  for (int step = 0; step < 4; ++step) {
    shader.set(fmt::format("factor{}", step), lifting_factors[merges ? 3 - step : step]);
  }
  const std::vector<Place> places = recipe.places(nominal_);
  for (std::size_t order = 0; order < places.size(); ++order) {
    const std::size_t index = merges ? places.size() - 1 - order : order;
    const TreeNode& node = recipe.nodes[index];
    if (node.is_band()) continue;
    std::vector<std::uint32_t> axis(axes);
    axis[node.axis] = 1;
    Parameters parameters;
    parameters.add_block("node", "Node", node_words(node, places[index], -1))
        .add_block("axis", "vec4u", axis)
        .add("high_offset", places[node.high_child].offset);
    const int source = (node.depth + (merges ? 1 : 0)) % 2;
    add_for_cells(shader, parameters,
                  {{"source", "i32", arenas[source]}, {"result", "i32", arenas[1 - source], true}},
                  cells_of(places[index + 1].extent));
  }
}

Shader GpuBatch::forecasting(std::string kernel, const Recipe& recipe) {
  const int taps = recipe.tap_count();
  Shader shader{std::move(kernel)};
  shader.set("taps", taps).set("terms", recipe.term_count()).set("references", taps - 2);
  shader.set("link0", taps).set("link1", taps + 1);
  for (int tap = 0; tap < taps; ++tap) {
    shader.set(fmt::format("backward{}", tap), taps - 3 - tap);
    shader.set(fmt::format("tap{}", tap),
               fmt::format("vec4({}u)", fmt::join(quad_of(recipe.taps[tap]), "u, ")));
  }
  return shader;
}

Parameters GpuBatch::band_parameters(const Recipe& recipe, int index) const {
  const std::vector<Place> places = recipe.places(nominal_);
  const auto words_of = [&](int band) {
    const int node = band < 0 ? 0 : recipe.bands[band].node;
    return node_words(recipe.nodes[node], places[node], band);
  };
  const auto padded = [](const std::array<std::int32_t, most_terms>& terms) {
    std::vector<std::uint32_t> words(terms.begin(), terms.end());
    words.resize(round_up(most_terms, 4));
    return words;
  };
  const std::string terms_type = fmt::format("array<vec4i, {}>", ceil_div(most_terms, 4));
  const Band& band = recipe.bands[index];
  Parameters parameters;
  parameters.add_block("node", "Node", words_of(index))
      .add_block("link0", "Node", words_of(band.links[0]))
      .add_block("link1", "Node", words_of(band.links[1]))
      .add_block("weights", terms_type, padded(band.weights))
      .add_block("gains", terms_type, padded(band.gains))
      .add("precision_bits", band.precision)
      .add("bias", band.bias)
      .add("band_step", band.step)
      .add("rounding", band.rounding)
      .add("bands", std::ssize(recipe.bands));
  return parameters;
}

void GpuBatch::run() {
  plan_.finish();
  std::ignore = plan_.run({});
}

}  // namespace shoal::codec
