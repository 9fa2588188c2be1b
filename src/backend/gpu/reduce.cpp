// Reductions, running sums, softmax and norms.

#include "backend/gpu/expression.h"

namespace shoal::gpu {
namespace {

Dispatch plan_rows(Gpu& gpu, const Shader& shader, Parameters parameters, const Layout& input,
                   bool in_quads = false) {
  const std::int64_t length = input.shape.back();
  const std::int64_t rows = input.size() / length;
  // Where rows are plenty, longer shares save rounds of combining.
  const std::int64_t plenty = input.size() / (4 * gpu.cores() * group_threads);
  const std::int64_t share = in_quads       ? std::clamp<std::int64_t>(plenty, 4, 32)
                             : plenty >= 32 ? 16
                                            : 4;
  const std::int64_t lanes = lanes_for(ceil_div(length, share), group_threads);
  parameters.add("offset", input.offset)
      .add("rows", rows)
      .add("length", length)
      .add("lanes", lanes);
  return gpu.plan(shader, parameters, ceil_div(rows, group_threads / lanes),
                  moving_cost(input.size()));
}

/// For f32 work on a source and `more` inputs.
Shader row_shader(std::string kernel, const Launch& launch,
                  std::initializer_list<const char*> more) {
  Shader shader{std::move(kernel), {}, {activation("source", launch.inputs[0].layout.dtype)}};
  for (const char* name : more) {
    shader.bindings.push_back(activation(name, launch.inputs[shader.bindings.size()].layout.dtype));
  }
  shader.bindings.push_back(activation("output", launch.output().dtype, Access::write_elements));
  return shader;
}

/// The other input is the bias, or the result's gradient.
Routine prepare_norm(Gpu& gpu, const work::LayerNorm& work, const Launch& launch, bool gradient) {
  Shader shader = row_shader("layer_norm", launch, {"weight", "other"});
  const bool in_quads =
      std::ranges::all_of(launch.inputs, &Layout::lies_in_quads, &Operand::layout);
  shader.set("centred", work.centred).set("gradient", gradient).set("in_quads", in_quads);
  shader.set("input0", "source").set("input1", "weight").set("input2", "other");
  if (in_quads) shader.bindings.back().access = Access::write_quads;
  Parameters parameters;
  parameters.add("weight_offset", launch.inputs[1].layout.offset)
      .add("other_offset", launch.inputs[2].layout.offset)
      .add_float("epsilon", work.epsilon);
  return single(gpu, plan_rows(gpu, shader, parameters, launch.inputs[0].layout, in_quads));
}

/// Shares [outer, length, inner] among workgroups, which each fold one chunk of the length.
struct Spread {
  Spread(work::AroundAxis shape, std::int64_t offset) {
    constexpr std::int64_t thread_terms = 32;
    const auto [outer, length, inner] = shape;
    // With few values, narrow runs spread them over more workgroups.
    const bool few = outer * length * inner <= 1 << 19;
    const std::int64_t inner_lanes = lanes_for(inner, length <= 4 ? group_threads : few ? 8 : 32);
    const std::int64_t length_lanes = lanes_for(ceil_div(length, 4), group_threads / inner_lanes);
    const std::int64_t outer_lanes = group_threads / inner_lanes / length_lanes;
    chunks = ceil_div(length, length_lanes * thread_terms);
    groups = ceil_div(outer, outer_lanes) * chunks * ceil_div(inner, inner_lanes);
    cost = moving_cost(outer * length * inner);
    parameters.add("offset", offset)
        .add("outer", outer)
        .add("length", length)
        .add("inner", inner)
        .add("chunks", chunks)
        .add("chunk_length", length_lanes * thread_terms)
        .add("inner_lanes", inner_lanes)
        .add("length_lanes", length_lanes);
  }

  Parameters parameters;
  std::int64_t chunks;
  std::int64_t groups;
  double cost;
};

Shader folding_shader(std::string kernel, Op op, DType dtype) {
  Shader shader{
      std::move(kernel), {}, {{"source", dtype}, {"output", dtype, Access::write_elements}}};
  shader.set("T", computed_type(dtype));
  shader.set("combine", wgsl_of(op, dtype, shader));
  return shader;
}

}  // namespace

/// Each round shortens the axis, until one value is left.
Routine prepare(Gpu& gpu, const work::Reduce& work, const Launch& launch) {
  const DType dtype = launch.output().dtype;
  Shader shader = folding_shader("reduce", work.op, dtype);
  shader.set("divides", is_float(dtype) && work.op == Op::add);
  Shader first = shader;
  first.bindings[0] = activation("source", launch.inputs[0].layout.dtype);

  std::vector<Round> rounds;
  for (work::AroundAxis shape = work.input; rounds.empty() || shape.length > 1;) {
    Spread spread(shape, rounds.empty() ? launch.inputs[0].layout.offset : 0);
    const bool divides = work.mean && spread.chunks == 1;
    spread.parameters.add("divisor", divides ? work.input.length : 1);
    shape.length = spread.chunks;
    if (launch.sizes_vary && launch.inputs[0].layout.dtype != dtype)
      gpu.request(shader, spread.parameters);
    rounds.push_back(
        {gpu.plan(rounds.empty() ? first : shader, spread.parameters, spread.groups, spread.cost),
         shape.outer * shape.length * shape.inner * size_of(dtype)});
  }
  return in_rounds(gpu, std::move(rounds));
}

Routine prepare(Gpu& gpu, const work::NormFactors& work, const Launch& launch) {
  const Shader first = row_shader("norm_factors", launch, {"weight", "bias"});
  Shader shader = first;
  shader.bindings[0] = {"source", DType::f32};
  std::vector<Round> rounds;
  for (work::AroundAxis shape = work.input; rounds.empty() || shape.length > 1;) {
    Spread spread(shape, rounds.empty() ? launch.inputs[0].layout.offset : 0);
    spread.parameters.add("merges", !rounds.empty())
        .add("weight_offset", launch.inputs[1].layout.offset)
        .add("bias_offset", launch.inputs[2].layout.offset)
        .add_float("epsilon", work.epsilon);
    shape.length = spread.chunks;
    if (launch.sizes_vary && gpu.is_new("merged norm factors"))
      gpu.request(shader, spread.parameters);
    rounds.push_back(
        {gpu.plan(rounds.empty() ? first : shader, spread.parameters, spread.groups, spread.cost),
         shape.outer * shape.length * shape.inner * 4 * sizeof(float)});
  }
  return in_rounds(gpu, std::move(rounds));
}

Routine prepare(Gpu& gpu, const work::Scan& work, const Launch& launch) {
  const std::int64_t lines = work.input.outer * work.input.inner;
  Parameters parameters;
  parameters.add("offset", launch.inputs[0].layout.offset)
      .add("lines", lines)
      .add("length", work.input.length)
      .add("inner", work.input.inner);
  return single(gpu, gpu.plan(folding_shader("scan", work.op, launch.output().dtype), parameters,
                              ceil_div(lines, group_threads), moving_cost(launch.output().size())));
}

Routine prepare(Gpu& gpu, const work::Softmax& /*work*/, const Launch& launch) {
  Shader shader = row_shader("softmax", launch, {});
  return single(gpu, plan_rows(gpu, shader.set("loss", false), {}, launch.inputs[0].layout));
}

Routine prepare(Gpu& gpu, const work::CrossEntropy& work, const Launch& launch) {
  Shader shader = row_shader("softmax", launch, {"targets"});
  shader.libraries.emplace_back("math_f32");
  Parameters parameters;
  parameters.add("target_offset", launch.inputs[1].layout.offset)
      .add_float("smoothing", work.smoothing);
  return single(gpu, plan_rows(gpu, shader.set("loss", true), parameters, launch.inputs[0].layout));
}

Routine prepare(Gpu& gpu, const work::LayerNorm& work, const Launch& launch) {
  return prepare_norm(gpu, work, launch, false);
}

Routine prepare(Gpu& gpu, const work::LayerNormGradient& work, const Launch& launch) {
  return prepare_norm(gpu, work.forward, launch, true);
}

}  // namespace shoal::gpu
