#include "backend/gpu/attention/passes.h"

namespace shoal::gpu {

AttentionPass::AttentionPass(const work::Attention& work, const Launch& launch, bool by_key) {
  using Axis = work::Attention::Axis;
  const bool is_gradient = std::holds_alternative<work::AttentionGradient>(launch.work);
  std::vector names{"query", "key", "value", "extra"};
  if (is_gradient) names.insert(names.begin() + 3, {"result", "cotangent"});
  for (std::size_t index = 0; index < launch.inputs.size(); ++index) {
    const Layout& view = launch.inputs[index].layout;
    std::vector<std::uint32_t> words;
    for (const std::int64_t figure : {view.offset, view.strides[Axis::batch],
                                      view.strides[Axis::head], view.strides[Axis::position]}) {
      words.push_back(static_cast<std::uint32_t>(figure));
    }
    shader.bindings.push_back(
        view.dtype == DType::f16 ? Binding{names.at(index), view.dtype, Access::read_plain, "vec4u"}
                                 : Binding{names.at(index), view.dtype});
    parameters.add_block(names.at(index), "vec4u", words);
  }
  shader.bindings.push_back(activation("output", launch.output().dtype, Access::write_quads));
  if (is_gradient) {
    shader.bindings.push_back(
        {"row_stats", DType::f32, by_key ? Access::read : Access::write_quads});
  }
  is_masked = work.dropout == 0 && launch.inputs.size() == names.size();
  shader.set("by_key", by_key).set("drops", work.dropout > 0).set("masked", is_masked);

  const Dims& shape = launch.inputs[0].layout.shape;
  const Dims& values = launch.inputs[2].layout.shape;
  const std::int64_t queries = shape[Axis::position];
  const std::int64_t keys = values[Axis::position];
  heads = shape[Axis::batch] * shape[Axis::head];
  rows = by_key ? keys : queries;
  key_features = shape[Axis::feature];
  value_features = values[Axis::feature];
  cost = 6 * static_cast<double>(heads * queries * keys) *
         static_cast<double>(key_features + value_features);
  parameters.add("batches", shape[Axis::batch])
      .add("heads", shape[Axis::head])
      .add("group", shape[Axis::head] / values[Axis::head])
      .add("rows", rows)
      .add("others", by_key ? queries : keys)
      .add("causal_offset", work.causal ? keys - queries : keys)
      .add("mask_key_stride", launch.inputs.back().layout.strides[Axis::feature])
      .add("zero_if_undefined", work.zero_if_undefined)
      .add("threshold", work.threshold())
      .add_float("kept", 1 / (1 - work.dropout))
      .add_float("scale", work.scale);
}

}  // namespace shoal::gpu
