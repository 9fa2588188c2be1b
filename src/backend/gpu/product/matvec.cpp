#include "backend/gpu/product/matvec.h"

#include "backend/gpu/expression.h"
#include "backend/gpu/product/blocks.h"
#include "backend/gpu/product/matrix_product.h"
#include "backend/gpu/product/sums.h"

namespace shoal::gpu {
namespace {

using Product = work::Product;

/// How the work is shared out.
struct Shares {
  std::int64_t threads;
  /// How much of the depth a thread takes at a time.
  std::int64_t run;
  /// A workgroup's quads of columns.
  std::int64_t lanes;
};

/// Each choice was timed within Llama's 1B and 8B shapes, on an H200.
Shares choose_shares(const Gpu& gpu, const Product& work, std::int64_t quads, bool along) {
  const bool gated = work.norm && work.norm->gated;
  const std::int64_t rows = lanes_for(work.output_width, most_matvec_rows);
  // Plain weights across the depth are read in short runs, which need wider and larger workgroups.
  const bool across = !work.blocks && !along;
  std::int64_t threads = rows > 1 ? (work.norm ? 256 : 512) : !across ? 256 : gated ? 512 : 1024;
  const std::int64_t sum_bytes = gated ? 36 : 20;
  while (threads > gpu.workgroup_threads() ||
         sum_bytes * (threads + 32 * rows) > gpu.workgroup_bytes()) {
    threads /= 2;
  }
  const std::int64_t groups = gpu.cores() * (across || rows > 1 ? 1 : 2);
  std::int64_t lanes = std::min<std::int64_t>(along ? 4 : 32, threads / rows);
  while (lanes > (across ? 4 : 2) && quads < groups * lanes) lanes /= 2;
  // A software driver takes seconds to compile longer runs.
  return {threads, work.blocks && rows <= 2 && !gpu.info().software ? 16 : 8, lanes};
}

/// The rows, the weights, and any norm's weight and gate, in the order of the launch's inputs.
std::vector<PackedOperand> operands_of(Gpu& gpu, const Product& work, const Launch& launch,
                                       bool along) {
  std::vector<PackedOperand> operands;
  for (std::size_t at = 0; at < first_expression_input(work); ++at) {
    const Operand& input = launch.inputs[at];
    if (work.blocks && at % 2 == 1) {
      operands.emplace_back(gpu, launch, at);
      continue;
    }
    Layout view = input.layout;
    while (view.rank() < 6) view = view.with_unit_axis(0);
    const bool in_words = along && at % 2 == 1;
    operands.emplace_back(gpu, input, in_words ? view.permuted(last_two_swapped) : view, false,
                          in_words ? Packing::words : Packing::quads);
  }
  return operands;
}

}  // namespace

bool suits_matvec(const Product& work, const Launch& launch) {
  const Layout& a = launch.inputs[0].layout;
  // A longer depth is better split among workgroups.
  constexpr std::int64_t deepest = 1 << 15;
  const std::int64_t depth = a.shape[Product::depth];
  return work.norm || (!work.windowed && !launch.sizes_vary && launch.inputs[1].constant &&
                       work.output_width <= most_matvec_rows &&
                       a.shape[Product::outer] * a.shape[Product::inner] == 1 &&
                       a.lies_in_quads() && depth % 32 == 0 && depth <= deepest &&
                       launch.inputs[1].layout.shape[Product::column] > 4);
}

Routine prepare_matvec(Gpu& gpu, const Product& work, const Launch& launch) {
  const bool along = keeps_weights_along_depth(gpu, launch);
  std::vector<PackedOperand> operands = operands_of(gpu, work, launch, along);
  const Layout& a = operands[0].layout();
  const Layout& b = operands[1].layout();
  const std::int64_t columns = launch.inputs[1].layout.shape[Product::column];
  const std::int64_t quads = ceil_div(columns, 4);
  const bool aligned = whole_quads(columns);
  const bool gated = work.norm && work.norm->gated;
  const auto [threads, run, lanes] = choose_shares(gpu, work, quads, along);

  Shader shader{"product_matvec", {}, {activation("a", a.dtype), {"b", DType::f32}}};
  Parameters parameters = output_parameters(launch, a, b, 1);
  if (b.dtype == DType::f16) shader.bindings[1].element = along ? "vec4u" : "vec2u";
  describe_blocks(shader, work, run);
  if (work.norm) {
    shader.bindings.push_back({"norm_weight", DType::f32});
    parameters.add("norm_offset", operands[2].layout().offset)
        .add_float("epsilon", work.norm->epsilon);
  }
  if (gated) {
    shader.bindings.emplace_back(shader.bindings[1]).name = "gate";
    shader.libraries.emplace_back("math_f32");
    parameters.add("gate_offset", operands[3].layout().offset)
        .add("gate_stride", operands[3].layout().strides[Product::weight_depth]);
  }
  add_expression(shader, launch, operands.size());
  shader.bindings.push_back(
      output_binding(launch, aligned ? Access::write_quads : Access::write_elements));
  shader.set("half_b", b.dtype == DType::f16)
      .set("aligned", aligned)
      .set("gathers", false)
      .set("plain_views", aligned && has_plain_views(launch, operands.size(), columns))
      .set("normed", work.norm.has_value())
      .set("gated", gated)
      .set("matrices", gated ? 2 : 1)
      .set("matrix0", "b")
      .set("matrix1", "gate")
      .set("along", along)
      .set("scales_sums", work.blocks && work.output_width <= 2)
      .set("threads", threads)
      .set("thread_rows", lanes_for(work.output_width, most_matvec_rows))
      .set("run", run)
      .set("run_quads", run / 4);
  parameters.add("rows", work.output_width)
      .add("column_bits", std::countr_zero<std::uint64_t>(lanes))
      .add("a_x_stride", a.strides[Product::x])
      .add("b_stride", b.strides[Product::weight_depth]);
  Dispatch dispatch =
      gpu.plan(shader, parameters, ceil_div(quads, lanes),
               moving_cost(work.output_width * a.shape[Product::depth] * quads) / 4);

  return [&gpu, operands = std::move(operands), dispatch = std::move(dispatch)](
             Inputs inputs, const Memory& output) {
    std::vector<Memory> arrays;
    arrays.reserve(inputs.size() + 1);
    for (std::size_t at = 0; at < inputs.size(); ++at) {
      arrays.push_back(at < operands.size() ? operands[at].on_device(*inputs[at])
                                            : inputs[at]->on(gpu));
    }
    arrays.push_back(output);
    gpu.run(dispatch, arrays);
  };
}

}  // namespace shoal::gpu
