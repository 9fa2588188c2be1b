// Take and concatenate, which only move elements.

#include <fmt/format.h>

#include "backend/webgpu/gpu.h"
#include "core/indices.h"

namespace shoal::webgpu {
namespace {

Dispatch plan_move(Gpu& gpu, Shader shader, Parameters parameters, const Layout& output) {
  shader.variables["T"] = computed_type(same_size_type(output.dtype));
  parameters.add("count", output.size());
  return gpu.plan(shader, parameters, ceil_div(output.size(), 4 * group_threads),
                  moving_cost(output.size()));
}

}  // namespace

Routine prepare(Gpu& gpu, const work::Take& work, const Launch& launch) {
  const DType dtype = same_size_type(launch.output.dtype);
  const Layout& source = launch.inputs[0].layout;
  const Layout& indices = launch.inputs[1].layout;
  Shader shader{"take",
                {},
                {{"source", dtype},
                 {"indices", indices.dtype},
                 {"output", dtype, Access::write_quads},
                 {"bad_index", DType::u32, Access::flag}}};
  shader.set("long_indices", indices.dtype == DType::i64);
  Parameters parameters;
  parameters.add("source_offset", source.offset)
      .add("index_offset", indices.offset)
      .add("index_count", indices.size())
      .add("length", work.source.length)
      .add("inner", work.source.inner)
      .add("in_quads", work.source.inner % 4 == 0 && source.offset % 4 == 0);

  return [&gpu, dispatch = plan_move(gpu, shader, parameters, launch.output), indices,
          length = work.source.length](Inputs inputs, const Memory& output) {
    // Checked on the host, a bad index is reported at once and by value.
    const bool only_on_device = inputs[1]->needs_download();
    if (!only_on_device) checked_indices(*inputs[1], indices, length);
    std::vector<Memory> arrays = gpu.arrays(inputs, output);
    arrays.push_back(gpu.index_flag(only_on_device));
    gpu.run(dispatch, arrays);
  };
}

Routine prepare(Gpu& gpu, const work::Concatenate& work, const Launch& launch) {
  const DType dtype = same_size_type(launch.output.dtype);
  Shader shader{"concatenate"};
  shader.set("parts", std::ssize(launch.inputs));
  Parameters parameters;
  bool in_quads = true;
  for (const Operand& part : launch.inputs) {
    const std::string name = fmt::format("part{}", shader.bindings.size());
    const std::int64_t width = part.layout.size() / work.rows;
    shader.bindings.push_back({name, dtype});
    parameters.add(name + "_offset", part.layout.offset).add(name + "_width", width);
    in_quads &= width % 4 == 0 && part.layout.offset % 4 == 0;
  }
  shader.bindings.push_back({"output", dtype, Access::write_quads});
  parameters.add("width", launch.output.size() / work.rows).add("in_quads", in_quads);
  return single(gpu, plan_move(gpu, shader, parameters, launch.output));
}

}  // namespace shoal::webgpu
