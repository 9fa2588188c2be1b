#include "backend/gpu/product/packed_weights.h"

namespace shoal::gpu {

PackedWeights::PackedWeights(Gpu& gpu, const Operand& operand, const Layout& view, bool sizes_vary,
                             bool any_layout)
    : gpu_(&gpu), operand_(operand), layout_(view) {
  const bool in_place = any_layout || view.lies_in_quads();
  if (in_place && (operand.constant || !sizes_vary)) return;

  Shape padded = view.shape;
  padded.back() = round_up(padded.back(), 4);
  const Layout packed = Layout::dense(view.dtype, padded);
  std::vector<std::uint32_t> axes;
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    axes.insert(axes.end(), {static_cast<std::uint32_t>(view.shape[axis]),
                             static_cast<std::uint32_t>(view.strides[axis]), 0, 0});
  }
  Parameters parameters;
  parameters.add("quads", packed.size() / 4)
      .add("offset", view.offset)
      .add_block("axes", "array<vec4u, 6>", axes);
  const Shader shader{
      "pack", {}, {{"source", view.dtype}, {"output", view.dtype, Access::write_quads}}};
  Dispatch pack = gpu.plan(shader, parameters, ceil_div(packed.size(), 4 * group_threads),
                           moving_cost(packed.size()));
  if (in_place) return;  // another size may need the pipeline

  gpu.check_fits(packed);
  layout_ = packed;
  pack_ = std::move(pack);
}

Memory PackedWeights::on_device(Storage& storage) const {
  if (!pack_) return storage.on(*gpu_);
  const auto pack = [&](Storage& source) {
    Memory packed = gpu_->allocate(layout_.bytes());
    gpu_->run(*pack_, {source.on(*gpu_), packed});
    return packed;
  };
  return operand_.constant ? in_format(storage, {"quads", gpu_, operand_.layout}, pack)
                           : pack(storage);
}

}  // namespace shoal::gpu
