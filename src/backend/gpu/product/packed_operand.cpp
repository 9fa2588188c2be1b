#include "backend/gpu/product/packed_operand.h"

#include "backend/gpu/product/blocks.h"
#include "runtime/halves.h"

namespace shoal::gpu {

PackedOperand::PackedOperand(Gpu& gpu, const Operand& operand, const Layout& view, bool sizes_vary,
                             Packing packing)
    : gpu_(&gpu),
      is_constant_(operand.constant),
      format_{packing == Packing::words ? "words" : "quads", &gpu, view},
      layout_(view) {
  const bool in_words = packing == Packing::words;
  const std::int64_t run = in_words ? 8 : 4;
  const DType dtype = in_words ? DType::f16 : view.dtype;
  const bool in_place = packing == Packing::any || (view.dtype == dtype && lies_in_runs(view, run));
  if (in_place && (operand.constant || !sizes_vary)) return;
  // Such quads are words too, and so the weights are on the GPU only once.
  if (dtype == DType::f16 && view.shape.back() % 8 == 0) format_.name = "words";

  Shape padded = view.shape;
  padded.back() = round_up(padded.back(), run);
  const Layout packed = Layout::dense(dtype, padded);
  std::vector<std::uint32_t> axes;
  for (int axis = view.rank() - 1; axis >= 0; --axis) {
    axes.insert(axes.end(), {static_cast<std::uint32_t>(view.shape[axis]),
                             static_cast<std::uint32_t>(view.strides[axis]), 0, 0});
  }
  Parameters parameters;
  parameters.add("quads", packed.size() / 4)
      .add("row_quads", padded.back() / 4)
      .add("offset", view.offset)
      .add("in_quads", view.lies_in_quads())
      .add_block("axes", "array<vec4u, 6>", axes);
  Shader shader{"pack", {}, {{"source", view.dtype}, {"output", dtype, Access::write_quads}}};
  if (in_words) {
    shader.bindings[0] = activation("source", view.dtype);
    shader.bindings[1].halves = view.dtype == dtype ? Halves::native : Halves::checked;
  }
  Dispatch pack = gpu.plan(shader, parameters, ceil_div(packed.size(), 4 * group_threads),
                           moving_cost(packed.size()));
  if (in_place) return;  // another size may need the pipeline

  gpu.check_fits(packed);
  layout_ = packed;
  pack_ = std::move(pack);
}

PackedOperand::PackedOperand(Gpu& gpu, const Launch& launch, std::size_t input)
    : gpu_(&gpu),
      is_constant_(launch.inputs[input].constant),
      format_{"block panels", &gpu, launch.inputs[input].layout},
      blocks_(block_panels(launch)) {
  gpu.check_fits(Layout::dense(DType::u8, {blocks_->bytes()}));
  layout_ = {DType::f32, {1, 1, 1, 1, blocks_->columns, blocks_->depth}, {0, 0, 0, 0, 0, 0}};
}

Memory PackedOperand::on_device(Storage& storage) const {
  if (!pack_ && !blocks_) return storage.on(*gpu_);
  const auto pack = [&](Storage& source) {
    if (blocks_) return upload_blocks(*gpu_, *blocks_, source, format_.view.offset);
    Memory packed = gpu_->allocate(layout_.bytes());
    gpu_->run(*pack_, {source.on(*gpu_), packed});
    return packed;
  };
  return is_constant_ ? in_format(storage, format_, pack) : pack(storage);
}

}  // namespace shoal::gpu
