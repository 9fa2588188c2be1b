// Writing a paged cache is one dispatch. Attending to it is one over parts of the keys, which also
// writes, and one that joins the parts if there are several.

#include <cmath>

#include "backend/gpu/gpu.h"

namespace shoal::gpu {
namespace {

/// As cache_write.wgsl has it.
constexpr std::int64_t small_group = 64;

/// What shaders/cached_rows.wgsl needs.
struct RowsKernel {
  RowsKernel(std::string kernel, const CachedHeads& heads, const Launch& launch)
      : shader{std::move(kernel)},
        rows(launch.inputs[CachedHeads::places].layout.shape[0]),
        places(launch.inputs[CachedHeads::places].layout.shape[1]),
        quads(heads.padded_features() / 4) {
    for (const std::string name : {"rows", "places", "angles", "key_weight", "query_weight"}) {
      if (shader.bindings.size() == launch.inputs.size()) break;
      parameters.add(name + "_offset", launch.inputs[shader.bindings.size()].layout.offset);
      shader.bindings.push_back({name, name == "places" ? DType::u32 : DType::f32});
    }
    shader.bindings.push_back(activation("cache", launch.output().dtype, Access::write_quads));
    shader.set("has_queries", launch.inputs.size() > CachedHeads::query_weight)
        .set("features", heads.features)
        .set("quads", quads)
        .set("normed", heads.normed)
        .set("rotary", heads.rotary);
    parameters.add("rows", rows)
        .add("places", places)
        .add("heads", heads.heads)
        .add("kv_heads", heads.kv_heads)
        .add_float("epsilon", heads.epsilon);
  }

  Shader shader;
  Parameters parameters;
  std::int64_t rows;
  std::int64_t places;
  std::int64_t quads;
};

}  // namespace

Routine prepare(Gpu& gpu, const work::CacheWrite& work, const Launch& launch) {
  RowsKernel kernel("cache_write", work.heads, launch);
  const std::int64_t threads = kernel.rows * work.heads.kv_heads * kernel.quads;
  return single(gpu, gpu.plan(kernel.shader, kernel.parameters, ceil_div(threads, small_group),
                              moving_cost(8 * threads)));
}

Kernel prepare(Gpu& gpu, const work::CacheAttention& work, const Launch& launch) {
  const CachedHeads& heads = work.heads;
  RowsKernel kernel("cache_attention", heads, launch);
  std::int64_t window = (kernel.places - CachedHeads::first_page) * CachedHeads::page_slots;
  if (work.window > 0) window = std::min(window, work.window);
  // With more threads, there are fewer parts to join.
  const std::int64_t threads =
      gpu.workgroup_threads() >= 512 && gpu.workgroup_bytes() >= 32768 ? 512 : group_threads;
  const std::int64_t part_keys = threads / 4;
  const std::int64_t parts = ceil_div(window, part_keys);
  const Layout partial =
      Layout::dense(DType::f32, {kernel.rows, heads.heads, parts, kernel.quads + 1, 4});
  gpu.check_fits(partial);

  kernel.shader.bindings.push_back({"output", DType::f32, Access::write_elements});
  kernel.parameters.add("window", window)
      .add("parts", parts)
      .add("part_keys", part_keys)
      .add("features", heads.features)
      .add("quads", kernel.quads)
      .add_float("scale", 1 / std::sqrt(static_cast<double>(heads.features)));
  const std::int64_t groups =
      kernel.rows * parts * heads.kv_heads * ceil_div(heads.heads / heads.kv_heads, 4);
  const std::int64_t span = std::min<std::int64_t>(kernel.quads, 32);
  kernel.shader.set("threads", threads)
      .set("span", span)
      .set("key_quads", span / 4)
      .set("query_rounds", ceil_div(4 * span, part_keys))
      .set("lane_keys", ceil_div(part_keys, threads / span));
  Shader joining{"cache_join",
                 {},
                 {{"parts", DType::f32},
                  {"places", DType::u32},
                  {"output", DType::f32, Access::write_elements}}};
  joining.set("span", span);
  return {[&gpu, parts, bytes = partial.bytes(),
           attend = gpu.plan(kernel.shader, kernel.parameters, groups,
                             moving_cost(groups * part_keys * heads.features)),
           join = gpu.plan(joining, kernel.parameters,
                           kernel.rows * heads.heads * ceil_div(kernel.quads, span),
                           moving_cost(partial.size()))](Inputs inputs, Outputs outputs) {
    std::vector<Memory> arrays = gpu.arrays(inputs, outputs[0]);
    arrays.push_back(parts > 1 ? gpu.allocate(bytes) : outputs[1]);
    gpu.run(attend, arrays);
    if (parts > 1) gpu.run(join, {arrays.back(), arrays[CachedHeads::places], outputs[1]});
    return nullptr;
  }};
}

}  // namespace shoal::gpu
