// Attention is one pass of its kernel, and its gradient three.

#include "backend/gpu/gpu.h"

namespace shoal::gpu {
namespace {

using Axis = work::Attention::Axis;

constexpr std::int64_t threads = 128;

/// A row of the table in shaders/attention.wgsl.
enum class Gives : std::uint8_t { result, query_gradient, key_gradient, value_gradient };

/// Gives `shader` the roles of a pass. With a `tile`, it stages so many of the other rows.
void assign_roles(Shader& shader, Gives gives, std::int64_t tile) {
  const bool by_key = gives >= Gives::key_gradient;
  const bool slopes = gives == Gives::query_gradient || gives == Gives::key_gradient;
  const char* const other = by_key ? "query" : "key";
  const char* const other_second = by_key ? "cotangent" : "value";
  shader.set("by_key", by_key).set("slopes", slopes).set("staged", tile > 0).set("tile", tile);
  shader.variables.insert({{"own", by_key ? "key" : "query"},
                           {"own_second", by_key ? "value" : "cotangent"},
                           {"other", other},
                           {"other_second", other_second},
                           {"other_from", tile > 0 ? "slab" : other},
                           {"other_second_from", tile > 0 ? "slab" : other_second},
                           {"summed", slopes ? "other" : "other_second"}});
}

Dispatch plan_pass(Gpu& gpu, const work::Attention& work, const Launch& launch, Gives gives,
                   std::int64_t output_offset) {
  std::vector names{"query", "key", "value", "extra"};
  if (gives != Gives::result) names.insert(names.begin() + 3, {"result", "cotangent"});
  Shader shader{"attention"};
  Parameters parameters;
  for (std::size_t index = 0; index < launch.inputs.size(); ++index) {
    const Layout& view = launch.inputs[index].layout;
    std::vector<std::uint32_t> words;
    for (const std::int64_t figure : {view.offset, view.strides[Axis::batch],
                                      view.strides[Axis::head], view.strides[Axis::position]}) {
      words.push_back(static_cast<std::uint32_t>(figure));
    }
    shader.bindings.push_back({names.at(index), DType::f32});
    parameters.add_block(names.at(index), "vec4u", words);
  }
  shader.bindings.push_back({"output", DType::f32, Access::write_quads});
  const bool by_key = gives >= Gives::key_gradient;
  if (gives != Gives::result) {
    shader.bindings.push_back(
        {"row_stats", DType::f32, by_key ? Access::read : Access::write_quads});
  }

  const Dims& shape = launch.inputs[0].layout.shape;
  const Dims& values = launch.inputs[2].layout.shape;
  const bool sums_values = gives == Gives::result || gives == Gives::value_gradient;
  const std::int64_t key_quads = shape[Axis::feature] / 4;
  const std::int64_t value_quads = values[Axis::feature] / 4;
  shader.set("key_quads", key_quads)
      .set("value_quads", value_quads)
      .set("sum_quads", sums_values ? value_quads : key_quads)
      .set("drops", work.dropout > 0)
      .set("masked", work.dropout == 0 && launch.inputs.size() == names.size());

  // With few rows, more threads share each.
  const std::int64_t heads = shape[Axis::batch] * shape[Axis::head];
  const std::int64_t queries = shape[Axis::position];
  const std::int64_t keys = values[Axis::position];
  const std::int64_t rows = by_key ? keys : queries;
  const std::int64_t plenty = heads * rows / gpu.cores();
  const std::int64_t row_lanes = lanes_for(rows, plenty >= 512 ? threads : plenty >= 32 ? 32 : 8);
  parameters.add("batches", shape[Axis::batch])
      .add("heads", shape[Axis::head])
      .add("rows", rows)
      .add("others", by_key ? queries : keys)
      .add("causal_offset", work.causal ? keys - queries : keys)
      .add("row_lanes", row_lanes)
      .add("mask_key_stride", launch.inputs.back().layout.strides[Axis::feature])
      .add("output_offset", output_offset)
      .add("zero", 0)
      .add("zero_if_undefined", work.zero_if_undefined)
      .add("lanes", group_threads)
      .add("threshold", work.threshold())
      .add_float("kept", 1 / (1 - work.dropout))
      .add_float("scale", work.scale);
  const double cost = 6 * static_cast<double>(heads * queries * keys) *
                      static_cast<double>(shape[Axis::feature] + values[Axis::feature]);
  const auto variant = [&](bool staged) {
    // A tile is a whole round of the threads of 32 rows, if the memory allows one.
    const std::int64_t room =
        (gpu.workgroup_bytes() - 8 * threads) / 16 / (key_quads + value_quads);
    const std::int64_t tile = staged ? std::min<std::int64_t>(room / 16 * 16, 32) : 0;
    Shader result = shader;
    assign_roles(result, gives, tile);
    return result.set("slab_quads", std::max(4 * threads, tile * (key_quads + value_quads)))
        .set("loads", ceil_div(tile * std::max(key_quads, value_quads), threads));
  };
  if (launch.sizes_vary) {
    for (const bool staged : {false, true}) gpu.request(variant(staged), parameters);
  } else if (gives == Gives::result && queries == 1 && work.dropout == 0) {
    shader.kernel = "attention_single";
    return gpu.plan(shader, parameters, heads, cost);
  }
  return gpu.plan(variant(row_lanes >= 32), parameters, heads * ceil_div(rows, row_lanes), cost);
}

}  // namespace

Routine prepare(Gpu& gpu, const work::Attention& work, const Launch& launch) {
  return single(gpu, plan_pass(gpu, work, launch, Gives::result, 0));
}

Routine prepare(Gpu& gpu, const work::AttentionGradient& work, const Launch& launch) {
  std::vector<Dispatch> passes;
  std::int64_t offset = 0;
  for (const Gives gives : {Gives::query_gradient, Gives::key_gradient, Gives::value_gradient}) {
    passes.push_back(plan_pass(gpu, work.forward, launch, gives, offset));
    offset += launch.inputs[passes.size() - 1].layout.size();
  }
  const Layout& query = launch.inputs[0].layout;
  return [&gpu, passes = std::move(passes), row_stats = query.bytes() / query.shape.back() * 4](
             Inputs inputs, const Memory& output) {
    std::vector<Memory> arrays = gpu.arrays(inputs, output);
    arrays.push_back(gpu.allocate(row_stats));
    for (const Dispatch& pass : passes) gpu.run(pass, arrays);
  };
}

}  // namespace shoal::gpu
