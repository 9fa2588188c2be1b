// Take, update, scatter and concatenate.

#include <fmt/format.h>

#include "backend/gpu/expression.h"
#include "runtime/indices.h"

namespace shoal::gpu {
namespace {

Dispatch plan_move(Gpu& gpu, Shader shader, Parameters parameters, const Layout& output) {
  shader.set("T", computed_type(shader.bindings[0].dtype));
  parameters.add("count", output.size());
  return gpu.plan(shader, parameters, ceil_div(output.size(), 4 * group_threads),
                  moving_cost(output.size()));
}

/// What shaders/indices.wgsl needs, for a launch on a source and its indices.
struct Indexed {
  Indexed(std::string kernel, const Launch& launch, work::AroundAxis whole, Binding output)
      : indices(launch.inputs[1].layout),
        length(whole.length),
        shader{std::move(kernel),
               {},
               {{"source", output.dtype},
                {"indices", indices.dtype},
                std::move(output),
                {"bad_index", DType::u32, Access::flag}}} {
    shader.set("long_indices", indices.dtype == DType::i64);
    parameters.add("source_offset", launch.inputs[0].layout.offset)
        .add("index_offset", indices.offset)
        .add("index_count", indices.size())
        .add("length", length)
        .add("inner", whole.inner);
  }

  Routine run(Gpu& gpu, std::vector<Dispatch> dispatches, bool in_range = false) const {
    return [&gpu, dispatches = std::move(dispatches), indices = indices, length = length, in_range](
               Inputs inputs, const Memory& output) {
      // Checked on the host, a bad index is reported at once and by value.
      const bool only_on_device = inputs[1]->needs_download();
      if (!only_on_device) checked_indices(*inputs[1], indices, length);
      std::vector<Memory> arrays = gpu.arrays(inputs, output);
      arrays.push_back(gpu.index_flag(only_on_device && !in_range));
      for (const Dispatch& dispatch : dispatches) gpu.run(dispatch, arrays);
    };
  }

  Layout indices;
  std::int64_t length;
  Shader shader;
  Parameters parameters;
};

}  // namespace

Routine prepare(Gpu& gpu, const work::Take& work, const Launch& launch) {
  Indexed take("take", launch, work.source,
               {"output", same_size_type(launch.output().dtype), Access::write_quads});
  take.parameters.add(
      "in_quads", whole_quads(work.source.inner) && whole_quads(launch.inputs[0].layout.offset));
  return take.run(gpu, {plan_move(gpu, take.shader, take.parameters, launch.output())},
                  work.in_range);
}

Routine prepare(Gpu& gpu, const work::Update& work, const Launch& launch) {
  Indexed update("update", launch, work.target,
                 {"output", same_size_type(launch.output().dtype), Access::write_elements});
  const std::int64_t count = launch.inputs[0].layout.size();
  update.parameters.add("count", count);
  return update.run(gpu, {gpu.plan(update.shader, update.parameters, ceil_div(count, group_threads),
                                   moving_cost(count))});
}

Routine prepare(Gpu& gpu, const work::Scatter& work, const Launch& launch) {
  const DType dtype = launch.output().dtype;
  Indexed scatter("scatter", launch, work.target,
                  {"output", dtype, Access::write_plain, "atomic<u32>"});
  scatter.shader.set("T", computed_type(dtype));
  scatter.shader.set("combine", wgsl_of(work.op, dtype, scatter.shader));
  scatter.shader.set("counts", work.op == Op::add && is_integer(dtype))
      .set("two_words", is_64_bit_integer(dtype));
  const auto plan = [&](bool clears, std::int64_t count) {
    Parameters parameters = scatter.parameters;
    parameters.add("clears", clears)
        .add("count", count)
        .add("identity", static_cast<std::int64_t>(identity_bits(work.op, dtype)));
    return gpu.plan(scatter.shader, parameters, ceil_div(count, group_threads), moving_cost(count));
  };
  const auto words = static_cast<std::int64_t>(launch.output().bytes() / sizeof(std::uint32_t));
  return scatter.run(gpu, {plan(true, words), plan(false, launch.inputs[0].layout.size())});
}

Routine prepare(Gpu& gpu, const work::Concatenate& work, const Launch& launch) {
  // Parts of other types than the output's are activations.
  const bool converts = std::ranges::any_of(launch.inputs, [&](const Operand& part) {
    return part.layout.dtype != launch.output().dtype;
  });
  const auto binding = [&](std::string name, DType dtype, Access access) {
    return converts ? activation(std::move(name), dtype, access)
                    : Binding{std::move(name), same_size_type(dtype), access};
  };
  Shader shader{"concatenate"};
  shader.set("parts", std::ssize(launch.inputs));
  Parameters parameters;
  bool in_quads = true;
  for (const Operand& part : launch.inputs) {
    const std::string name = fmt::format("part{}", shader.bindings.size());
    const std::int64_t width = part.layout.size() / work.rows;
    shader.bindings.push_back(binding(name, part.layout.dtype, Access::read));
    const bool uniform = part.layout.is_uniform();
    parameters.add(name + "_offset", part.layout.offset)
        .add(name + "_width", width)
        .add(name + "_step", uniform ? 0 : 1);
    in_quads &= width % 4 == 0 && (uniform || part.layout.offset % 4 == 0);
  }
  shader.bindings.push_back(binding("output", launch.output().dtype, Access::write_quads));
  parameters.add("width", launch.output().size() / work.rows).add("in_quads", in_quads);
  return single(gpu, plan_move(gpu, shader, parameters, launch.output()));
}

}  // namespace shoal::gpu
