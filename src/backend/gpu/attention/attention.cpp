// Attention is one pass of its kernel, and its gradient three.

#include "backend/gpu/attention/passes.h"

namespace shoal::gpu {
namespace {

constexpr std::int64_t threads = 128;

/// A row of the table in shaders/attention.wgsl.
enum class Gives : std::uint8_t { result, query_gradient, key_gradient, value_gradient };

/// Gives `shader` the roles of a pass. With a `tile`, it stages so many of the other rows.
void assign_roles(Shader& shader, Gives gives, std::int64_t tile) {
  const bool by_key = gives >= Gives::key_gradient;
  const bool slopes = gives == Gives::query_gradient || gives == Gives::key_gradient;
  const char* const other = by_key ? "query" : "key";
  const char* const other_second = by_key ? "cotangent" : "value";
  shader.set("slopes", slopes).set("staged", tile > 0).set("tile", tile);
  shader.set("own", by_key ? "key" : "query")
      .set("own_second", by_key ? "value" : "cotangent")
      .set("other", other)
      .set("other_second", other_second)
      .set("other_from", tile > 0 ? "slab" : other)
      .set("other_second_from", tile > 0 ? "slab" : other_second)
      .set("summed", slopes ? "other" : "other_second");
}

Dispatch plan_pass(Gpu& gpu, const work::Attention& work, const Launch& launch, Gives gives,
                   std::int64_t output_offset) {
  AttentionPass pass(work, launch, gives >= Gives::key_gradient);
  auto& [shader, parameters, is_masked, heads, rows, key_features, value_features, cost] = pass;
  const bool sums_values = gives == Gives::result || gives == Gives::value_gradient;
  const std::int64_t key_quads = key_features / 4;
  const std::int64_t value_quads = value_features / 4;
  shader.kernel = "attention";
  shader.set("key_quads", key_quads)
      .set("value_quads", value_quads)
      .set("sum_quads", sums_values ? value_quads : key_quads);

  // With few rows, more threads share each.
  const std::int64_t plenty = heads * rows / gpu.cores();
  const std::int64_t row_lanes = lanes_for(rows, plenty >= 512 ? threads : plenty >= 32 ? 32 : 8);
  parameters.add("row_lanes", row_lanes)
      .add("output_offset", output_offset)
      .add("zero", 0)
      .add("lanes", group_threads);
  const auto variant = [&](bool staged) {
    // A tile is a whole round of the threads of 32 rows, if the memory allows one.
    const std::int64_t room =
        (gpu.workgroup_bytes() - 8 * threads) / 16 / (key_quads + value_quads);
    const std::int64_t tile = staged ? std::min<std::int64_t>(room / 16 * 16, 32) : 0;
    Shader result = pass.shader;
    assign_roles(result, gives, tile);
    return result.set("slab_quads", std::max(4 * threads, tile * (key_quads + value_quads)))
        .set("loads", ceil_div(tile * std::max(key_quads, value_quads), threads));
  };
  if (launch.sizes_vary) {
    for (const bool staged : {false, true}) gpu.request(variant(staged), parameters);
  } else if (gives == Gives::result && rows == 1 && work.dropout == 0) {
    shader.kernel = "attention_single";
    return gpu.plan(shader, parameters, heads, cost);
  }
  return gpu.plan(variant(row_lanes >= 32), parameters, heads * ceil_div(rows, row_lanes), cost);
}

std::vector<Dispatch> plan_gradient(Gpu& gpu, const work::Attention& work, const Launch& launch) {
  std::vector<Dispatch> passes;
  std::int64_t offset = 0;
  for (const Gives gives : {Gives::query_gradient, Gives::key_gradient, Gives::value_gradient}) {
    passes.push_back(plan_pass(gpu, work, launch, gives, offset));
    offset += launch.inputs[passes.size() - 1].layout.size();
  }
  return passes;
}

}  // namespace

Routine prepare(Gpu& gpu, const work::Attention& work, const Launch& launch) {
  return single(gpu, work.half ? plan_on_matrix_units(gpu, work, launch).front()
                               : plan_pass(gpu, work, launch, Gives::result, 0));
}

Routine prepare(Gpu& gpu, const work::AttentionGradient& work, const Launch& launch) {
  std::vector<Dispatch> passes = work.forward.half ? plan_on_matrix_units(gpu, work.forward, launch)
                                                   : plan_gradient(gpu, work.forward, launch);
  const Layout& query = launch.inputs[0].layout;
  return [&gpu, passes = std::move(passes),
          row_stats = query.size() / query.shape.back() * 4 * sizeof(float)](Inputs inputs,
                                                                             const Memory& output) {
    std::vector<Memory> arrays = gpu.arrays(inputs, output);
    arrays.push_back(gpu.allocate(row_stats));
    for (const Dispatch& pass : passes) gpu.run(pass, arrays);
  };
}

}  // namespace shoal::gpu
