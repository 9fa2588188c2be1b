// Divides attention and its gradient among workgroups on matrix units; see
// shaders/attention_matrix.wgsl.

#include <fmt/format.h>

#include "backend/gpu/attention/passes.h"

namespace shoal::gpu {
namespace {

/// What one pass computes.
struct Role {
  bool by_key;
  /// Whether it sums the query's or the key's gradient, and the result or the value's gradient.
  std::array<bool, 2> sums;

  /// The scores' gradients need the slopes too.
  [[nodiscard]] std::int64_t scored_sides() const { return sums[0] ? 2 : 1; }
};

struct Tiling {
  MatrixUnits units;
  /// Of the keys and of the values.
  std::array<std::int64_t, 2> features;
  std::int64_t subgroups;
  /// How many fragments of own rows a subgroup has, and of other rows a tile.
  std::int64_t row_fragments;
  std::int64_t tile_fragments;

  [[nodiscard]] std::int64_t threads() const { return subgroups * units.greatest_subgroup; }
  [[nodiscard]] std::int64_t rows() const { return subgroups * row_fragments * units.side; }
  [[nodiscard]] std::int64_t tile() const { return tile_fragments * units.side; }
  [[nodiscard]] std::int64_t words(int of) const {
    return round_up(features.at(of), units.side) / 8;
  }

  /// It first holds the own rows, and then a tile's other rows and weights.
  [[nodiscard]] std::int64_t slab_words() const {
    return std::max(rows() * (std::max(words(0), words(1)) + 1),
                    tile() * (words(0) + words(1) + 2) + rows() * (tile() / 8 + 1));
  }

  [[nodiscard]] std::int64_t score_quads() const { return rows() * (tile() / 4 + 1); }
  [[nodiscard]] std::int64_t bytes() const { return 16 * (slab_words() + score_quads() + 2); }
};

/// Whether a wide head would spill, unless the kernel holds as little else as it can.
bool is_tight(const Gpu& gpu, std::array<std::int64_t, 2> features) {
  return !gpu.has_many_registers() && std::max(features[0], features[1]) > 96;
}

/// On an H100, a core's workgroups together get only the memory that one may have. Two that
/// fit overlap each other's steps; otherwise a larger one keeps the core busier.
Tiling choose_tiling(const Gpu& gpu, std::array<std::int64_t, 2> features) {
  const MatrixUnits units = gpu.matrix_units();
  const Tiling small{units, features, 4, 1, 2};
  const Tiling large{units, features, 8, 1, 2};
  const Tiling least{units, features, 4, 1, 1};
  if (is_tight(gpu, features)) return least;
  if (2 * small.bytes() <= gpu.workgroup_bytes()) return small;
  if (large.bytes() <= gpu.workgroup_bytes() && large.threads() <= gpu.workgroup_threads())
    return large;
  return small.bytes() <= gpu.workgroup_bytes() ? small : least;
}

void describe_side(Shader& shader, const Tiling& tiling, int side, std::int64_t threads) {
  const std::int64_t fragments = ceil_div(tiling.features.at(side), tiling.units.side);
  const std::int64_t chunks = ceil_div(fragments, tiling.tile_fragments);
  shader.set(fmt::format("feature_fragments{}", side), fragments)
      .set(fmt::format("feature_words{}", side), tiling.features.at(side) / 8)
      .set(fmt::format("loads{}", side), ceil_div(tiling.tile() * tiling.words(side), threads))
      .set(fmt::format("chunks{}", side), chunks);
  // The sums pass through the scores' memory, a tile's width at a time.
  for (std::int64_t fragment = 0; fragment < fragments; ++fragment) {
    const auto [chunk, place] = std::div(fragment, tiling.tile_fragments);
    shader.set(fmt::format("fragment{}_{}", chunk, place), fragment)
        .set(fmt::format("chunk{}_{}", side, chunk), place + 1);
  }
}

Dispatch plan_pass(Gpu& gpu, const work::Attention& work, const Launch& launch, const Role& role) {
  AttentionPass pass(work, launch, role.by_key);
  const Tiling tiling = choose_tiling(gpu, {pass.key_features, pass.value_features});
  const std::int64_t threads = tiling.threads();
  const std::int64_t lines = tiling.rows() * tiling.tile() / 4 / threads;
  Shader& shader = pass.shader;
  const bool is_masked = pass.is_masked;
  shader.kernel = "attention_matrix";
  tiling.units.describe(shader, tiling.subgroups, threads, tiling.slab_words(),
                        tiling.score_quads());
  shader.set("row_fragments", tiling.row_fragments)
      .set("tile_fragments", tiling.tile_fragments)
      .set("tile", tiling.tile())
      .set("lines", lines)
      .set("skips", !role.by_key && is_masked)
      .set("prefetches",
           gpu.has_many_registers() || !(role.sums[0] || is_tight(gpu, tiling.features)))
      .set("slopes0", true)
      .set("slopes1", false)
      .set("scored_sides", role.scored_sides())
      .set("sums0", role.sums[0])
      .set("sums1", role.sums[1]);
  for (const int side : {0, 1}) describe_side(shader, tiling, side, threads);
  shader.set("own0", role.by_key ? "key" : "query")
      .set("other0", role.by_key ? "query" : "key")
      .set("own1", role.sums[0] && !role.by_key ? "cotangent" : "value")
      .set("other1", role.by_key ? "cotangent" : "value");
  if (role.sums[0]) shader.libraries.emplace_back("narrowing");

  const std::int64_t after_query = role.by_key ? launch.inputs[0].layout.size() : 0;
  const std::int64_t after_key = role.by_key ? after_query + launch.inputs[1].layout.size() : 0;
  pass.parameters.add("output_offset0", after_query).add("output_offset1", after_key);

  // A mask of padding is the same for every query. Any other is better read in quads.
  const Layout& mask = launch.inputs.back().layout;
  const bool by_row = is_masked && (role.by_key || mask.strides[work::Attention::position] != 0);
  shader.set("mask_lines", by_row ? lines : 1);
  for (std::int64_t line = 0; line < lines; ++line) {
    shader.set(fmt::format("has_mask{}", line), by_row || line == 0);
  }
  const bool in_quads = by_row && !role.by_key && mask.lies_in_quads();
  if (by_row && launch.sizes_vary)
    gpu.request(shader.set("mask_in_quads", !in_quads), pass.parameters);
  shader.set("mask_in_quads", in_quads);
  return gpu.plan(shader, pass.parameters, pass.heads * ceil_div(pass.rows, tiling.rows()),
                  pass.cost / 4);
}

}  // namespace

std::int64_t matrix_attention_features(const Gpu& gpu) {
  const MatrixUnits units = gpu.matrix_units();
  if (units.side == 0) return 0;
  std::int64_t features = 256;
  while (Tiling{units, {features, features}, 4, 1, 1}.bytes() > gpu.workgroup_bytes())
    features -= 8;
  return features;
}

std::vector<Dispatch> plan_on_matrix_units(Gpu& gpu, const work::Attention& work,
                                           const Launch& launch) {
  std::vector<Role> roles{{false, {false, true}}};
  if (std::holds_alternative<work::AttentionGradient>(launch.work)) {
    // Past this, the key's and the value's gradients do not both fit in registers.
    constexpr std::int64_t most_together = 128;
    roles = {{false, {true, false}}, {true, {true, true}}};
    if (launch.inputs[1].layout.shape.back() + launch.inputs[2].layout.shape.back() >
        most_together) {
      roles.back().sums[1] = false;
      roles.push_back({true, {false, true}});
    }
  }
  std::vector<Dispatch> passes;
  passes.reserve(roles.size());
  for (const Role& role : roles) passes.push_back(plan_pass(gpu, work, launch, role));
  return passes;
}

}  // namespace shoal::gpu
