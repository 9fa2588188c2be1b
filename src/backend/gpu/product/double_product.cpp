// Matmuls in f64. The launch's expression is a pass of its own, which also adds the depth's parts.

#include "backend/gpu/expression.h"

namespace shoal::gpu {
namespace {

/// How the sums of one part of the depth are shared out.
struct DoubleSplit {
  DoubleSplit(const Gpu& gpu, const Layout& a, const Layout& b) {
    using Product = work::Product;
    constexpr std::int64_t tile = 64;
    // Lavapipe stops a shader's loops after 65,535 rounds.
    constexpr std::int64_t longest_sum = 16384;
    const std::int64_t rows = a.shape[Product::x];
    const std::int64_t depth = a.shape[Product::depth];
    const std::int64_t columns = b.shape[Product::column];
    const std::int64_t batches = a.shape[Product::outer] * a.shape[Product::inner];
    is_tiled = std::min(rows, columns) > tile / 4;
    const bool reads_across = (columns > 8 && b.strides[Product::column] == 1) ||
                              (rows > 8 && a.strides[Product::x] == 1);
    if (!is_tiled && !reads_across) lanes = lanes_for(ceil_div(depth, 8), 32);
    const auto groups_for = [&](std::int64_t count) {
      return is_tiled ? count * batches * ceil_div(rows, tile) * ceil_div(columns, tile)
                      : ceil_div(count * batches * rows * columns * lanes, group_threads);
    };
    const std::int64_t wanted =
        std::min({4 * gpu.cores() / groups_for(1), depth / (128 * lanes), gpu.cores()});
    part_depth =
        round_up(ceil_div(depth, std::max(wanted, ceil_div(depth, longest_sum * lanes))), 16);
    parts = ceil_div(depth, part_depth);
    groups = groups_for(parts);
  }

  bool is_tiled;
  std::int64_t lanes = 1;
  std::int64_t part_depth;
  std::int64_t parts;
  std::int64_t groups;
};

}  // namespace

Routine prepare_double_product(Gpu& gpu, const work::Product& /*work*/, const Launch& launch) {
  using Product = work::Product;
  const Layout& a = launch.inputs[0].layout;
  const Layout& b = launch.inputs[1].layout;
  const DoubleSplit split(gpu, a, b);
  const Layout partial =
      Layout::dense(DType::f64, {split.parts, round_up(launch.output().size(), 4)});
  Shader shader{"product_f64",
                {},
                {{"a", DType::f64, Access::read_plain, "f64"},
                 {"b", DType::f64, Access::read_plain, "f64"},
                 {"output", DType::f64, Access::write_plain, "f64"}}};
  shader.set("tiled", split.is_tiled);
  Parameters parameters;
  parameters.add("batches", a.shape[Product::outer] * a.shape[Product::inner])
      .add("inner_batches", a.shape[Product::inner])
      .add("rows", a.shape[Product::x])
      .add("depth", a.shape[Product::depth])
      .add("columns", b.shape[Product::column])
      .add("lanes", split.lanes)
      .add("part_depth", split.part_depth)
      .add("part_size", partial.shape[1])
      .add("a_row_stride", a.strides[Product::x])
      .add("a_depth_stride", a.strides[Product::depth])
      .add("b_depth_stride", b.strides[Product::weight_depth])
      .add("b_column_stride", b.strides[Product::column]);
  for (const auto& [name, layout] : {std::pair<std::string, Layout>{"a", a}, {"b", b}}) {
    parameters.add(name + "_offset", layout.offset)
        .add(name + "_outer_stride", layout.strides[Product::outer])
        .add(name + "_inner_stride", layout.strides[Product::inner]);
  }
  // Most GPUs do f64 at a 32nd or a 64th of their rate for f32.
  const double cost = moving_cost(launch.output().size() * a.shape[Product::depth]);
  Dispatch sums = gpu.plan(shader, parameters, split.groups, cost);
  if (split.parts == 1 && launch.expression.steps.size() == 1) return single(gpu, std::move(sums));

  gpu.check_fits(partial);
  return [&gpu, sums = std::move(sums), finish = plan_map(gpu, launch, 2, split.parts),
          bytes = partial.bytes()](Inputs inputs, const Memory& output) {
    const Memory target = gpu.allocate(bytes);
    gpu.run(sums, gpu.arrays(inputs.first(2), target));
    std::vector<Memory> arrays = gpu.arrays(inputs.subspan(2), output);
    arrays.insert(arrays.begin(), target);
    gpu.run(finish, arrays);
  };
}

}  // namespace shoal::gpu
