// Elementwise launches, and the copies among them that turn an array.

#include "backend/gpu/expression.h"

namespace shoal::gpu {
namespace {

constexpr std::int64_t tile_side = 32;

/// `view` is [batch, row, column], with a row stride of 1.
Dispatch plan_transpose(Gpu& gpu, const Layout& view) {
  const Shader shader{
      "transpose", {}, {{"source", DType::u32}, {"output", DType::u32, Access::write_elements}}};
  Parameters parameters;
  parameters.add("offset", view.offset)
      .add("rows", view.shape[1])
      .add("columns", view.shape[2])
      .add("batch_stride", view.strides[0])
      .add("column_stride", view.strides[2]);
  const std::int64_t tiles =
      ceil_div(view.shape[1], tile_side) * ceil_div(view.shape[2], tile_side);
  return gpu.plan(shader, parameters, view.shape[0] * tiles, moving_cost(view.size()));
}

}  // namespace

void request_copies(Gpu& gpu) {
  const Layout one = Layout::dense(DType::f32, {1, 1, 1});
  plan_map(gpu, {work::Map{}, {{one}}, {one}, {{{Op::input, one.dtype}}, {}}}, 0);
  plan_transpose(gpu, one);
}

Routine prepare(Gpu& gpu, const work::Map& /*work*/, const Launch& launch) {
  if (is_copy(launch) && size_of(launch.output().dtype) == 4) {
    Layout view = launch.inputs[0].layout.collapsed();
    if (view.rank() == 2) view = view.with_unit_axis(0);
    if (view.rank() == 3 && view.strides[1] == 1 &&
        std::min(view.shape[1], view.shape[2]) >= tile_side / 2) {
      return single(gpu, plan_transpose(gpu, view));
    }
  }
  return single(gpu, plan_map(gpu, launch, 0));
}

}  // namespace shoal::gpu
