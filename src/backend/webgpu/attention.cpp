#include "backend/webgpu/gpu.h"

namespace shoal::webgpu {

Routine prepare(Gpu& gpu, const work::Attention& work, const Launch& launch) {
  using Axis = work::Attention::Axis;
  constexpr std::array names{"query", "key", "value", "mask"};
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

  const Shape& shape = launch.inputs[0].layout.shape;
  const Shape& values = launch.inputs[2].layout.shape;
  shader.set("key_quads", shape[Axis::feature] / 4)
      .set("value_quads", values[Axis::feature] / 4)
      .set("masked", launch.inputs.size() == names.size());

  // With few queries, more threads share each one's keys.
  const std::int64_t heads = shape[Axis::batch] * shape[Axis::head];
  const std::int64_t queries = shape[Axis::position];
  const std::int64_t row_lanes =
      lanes_for(queries, heads * queries >= 32 * filling_groups ? 32 : 8);
  parameters.add("heads", shape[Axis::head])
      .add("queries", queries)
      .add("keys", values[Axis::position])
      .add("row_lanes", row_lanes)
      .add("mask_key_stride", launch.inputs.back().layout.strides[Axis::feature])
      .add_float("scale", work.scale);
  const double cost = 4 * static_cast<double>(heads * queries * values[Axis::position]) *
                      static_cast<double>(shape[Axis::feature] + values[Axis::feature]);
  return single(gpu, gpu.plan(shader, parameters, heads * ceil_div(queries, row_lanes), cost));
}

}  // namespace shoal::webgpu
