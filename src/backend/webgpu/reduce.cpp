// Reductions, softmax and layer norm.

#include "backend/webgpu/expression.h"

namespace shoal::webgpu {
namespace {

struct Stage {
  Dispatch dispatch;
  std::size_t output_bytes;
};

Dispatch plan_rows(Gpu& gpu, const Shader& shader, Parameters parameters, const Layout& input) {
  const std::int64_t length = input.shape.back();
  const std::int64_t rows = input.size() / length;
  const std::int64_t lanes = lanes_for(ceil_div(length, 4), group_threads);
  parameters.add("offset", input.offset)
      .add("rows", rows)
      .add("length", length)
      .add("lanes", lanes);
  return gpu.plan(shader, parameters, ceil_div(rows, group_threads / lanes),
                  moving_cost(input.size()));
}

}  // namespace

/// Each stage shortens the axis, until one value is left. All use the same pipeline.
Routine prepare(Gpu& gpu, const work::Reduce& work, const Launch& launch) {
  constexpr std::int64_t thread_terms = 32;
  const DType dtype = launch.output.dtype;
  Shader shader{"reduce", {}, {{"source", dtype}, {"output", dtype, Access::write_elements}}};
  shader.variables["T"] = computed_type(dtype);
  shader.variables["combine"] = wgsl_of(work.op, dtype, shader);
  shader.set("divides", is_float(dtype) && work.op == Op::add);

  std::vector<Stage> stages;
  const auto [outer, full_length, inner] = work.input;
  std::int64_t offset = launch.inputs[0].layout.offset;
  for (std::int64_t length = full_length; stages.empty() || length > 1; offset = 0) {
    // With few values, narrow runs spread them over more workgroups.
    const bool few = outer * length * inner <= 1 << 19;
    const std::int64_t inner_lanes = lanes_for(inner, length <= 4 ? group_threads : few ? 8 : 32);
    const std::int64_t length_lanes = lanes_for(ceil_div(length, 4), group_threads / inner_lanes);
    const std::int64_t outer_lanes = group_threads / inner_lanes / length_lanes;
    const std::int64_t chunks = ceil_div(length, length_lanes * thread_terms);

    Parameters parameters;
    parameters.add("offset", offset)
        .add("outer", outer)
        .add("length", length)
        .add("inner", inner)
        .add("chunks", chunks)
        .add("chunk_length", length_lanes * thread_terms)
        .add("inner_lanes", inner_lanes)
        .add("length_lanes", length_lanes)
        .add_float("divisor", work.mean && chunks == 1 ? static_cast<double>(full_length) : 1);
    const std::int64_t groups =
        ceil_div(outer, outer_lanes) * chunks * ceil_div(inner, inner_lanes);
    stages.push_back({gpu.plan(shader, parameters, groups, moving_cost(outer * length * inner)),
                      outer * chunks * inner * size_of(dtype)});
    length = chunks;
  }

  return [&gpu, stages = std::move(stages)](Inputs inputs, const Memory& output) {
    Memory source = inputs[0]->on(gpu);
    for (const Stage& stage : stages) {
      Memory target = &stage == &stages.back() ? output : gpu.allocate(stage.output_bytes);
      gpu.run(stage.dispatch, {source, target});
      source = std::move(target);
    }
  };
}

Routine prepare(Gpu& gpu, const work::Softmax& /*work*/, const Launch& launch) {
  const Shader shader{
      "softmax", {}, {{"source", DType::f32}, {"output", DType::f32, Access::write_elements}}};
  return single(gpu, plan_rows(gpu, shader, {}, launch.inputs[0].layout));
}

Routine prepare(Gpu& gpu, const work::LayerNorm& work, const Launch& launch) {
  const Shader shader{"layer_norm",
                      {},
                      {{"source", DType::f32},
                       {"weight", DType::f32},
                       {"bias", DType::f32},
                       {"output", DType::f32, Access::write_elements}}};
  Parameters parameters;
  parameters.add("weight_offset", launch.inputs[1].layout.offset)
      .add("bias_offset", launch.inputs[2].layout.offset)
      .add_float("epsilon", work.epsilon);
  return single(gpu, plan_rows(gpu, shader, parameters, launch.inputs[0].layout));
}

}  // namespace shoal::webgpu
