// Writing a paged cache is one dispatch. Attending to it is one over parts of the keys, and one
// that joins the parts.

#include <cmath>

#include "backend/gpu/gpu.h"

namespace shoal::gpu {
namespace {

/// As the shaders have them.
constexpr std::int64_t part_keys = 128;
constexpr std::int64_t small_group = 64;

/// What shaders/cached_rows.wgsl needs.
struct RowsKernel {
  RowsKernel(std::string kernel, const CachedHeads& heads, const Launch& launch)
      : shader{std::move(kernel)},
        rows(launch.inputs[CachedHeads::places].layout.shape[0]),
        places(launch.inputs[CachedHeads::places].layout.shape[1]),
        quads(heads.padded_features() / 4) {
    for (const std::string name : {"rows", "places", "angles", "norm_weight"}) {
      parameters.add(name + "_offset", launch.inputs[shader.bindings.size()].layout.offset);
      shader.bindings.push_back({name, name == "places" ? DType::u32 : DType::f32});
    }
    shader.set("features", heads.features)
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
  kernel.shader.bindings.push_back(activation("cache", launch.output().dtype, Access::write_quads));
  const std::int64_t threads = kernel.rows * work.heads.kv_heads * kernel.quads;
  return single(gpu, gpu.plan(kernel.shader, kernel.parameters, ceil_div(threads, small_group),
                              moving_cost(8 * threads)));
}

Routine prepare(Gpu& gpu, const work::CacheAttention& work, const Launch& launch) {
  const CachedHeads& heads = work.heads;
  RowsKernel kernel("cache_attention", heads, launch);
  std::int64_t window = (kernel.places - CachedHeads::first_page) * CachedHeads::page_slots;
  if (work.window > 0) window = std::min(window, work.window);
  const std::int64_t parts = ceil_div(window, part_keys);
  const Layout partial =
      Layout::dense(DType::f32, {kernel.rows, heads.heads, parts, kernel.quads + 1, 4});
  gpu.check_fits(partial);

  kernel.shader.bindings.push_back(
      activation("cache", launch.inputs[CachedHeads::cache].layout.dtype));
  kernel.shader.bindings.push_back({"output", DType::f32, Access::write_quads});
  kernel.parameters.add("window", window)
      .add("parts", parts)
      .add("features", heads.features)
      .add("quads", kernel.quads)
      .add_float("scale", 1 / std::sqrt(static_cast<double>(heads.features)));
  const std::int64_t groups =
      kernel.rows * parts * heads.kv_heads * ceil_div(heads.heads / heads.kv_heads, 4);
  const Shader joining{"cache_join",
                       {},
                       {{"parts", DType::f32},
                        {"places", DType::u32},
                        {"output", DType::f32, Access::write_elements}}};
  return [&gpu, bytes = partial.bytes(),
          attend = gpu.plan(kernel.shader, kernel.parameters, groups,
                            moving_cost(groups * part_keys * heads.features)),
          join = gpu.plan(joining, kernel.parameters, ceil_div(launch.output().size(), small_group),
                          moving_cost(partial.size()))](Inputs inputs, const Memory& output) {
    const std::vector<Memory> arrays = gpu.arrays(inputs, gpu.allocate(bytes));
    gpu.run(attend, arrays);
    gpu.run(join, {arrays.back(), arrays[CachedHeads::places], output});
  };
}

}  // namespace shoal::gpu
