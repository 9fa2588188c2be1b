#include "backend/gpu/product/blocks.h"

namespace shoal::gpu {

void describe_blocks(Shader& shader, const work::Product& work, std::int64_t run) {
  shader.set("blocks", work.blocks.has_value());
  if (!work.blocks) return;
  const BlockFormat& format = work.blocks->format;
  shader.bindings[1] = {"b", DType::u32, Access::read_plain, "vec4u"};
  shader.set("matrices", 1)
      .set("matrix0", "b")
      .set("run", run)
      .set("run_words", run / (format.bits == 8 ? 4 : 8))
      .set("bits", format.bits)
      .set("block", format.block)
      .set("blocks_in_super", format.blocks_in_super)
      .set("has_multipliers", format.has_multipliers())
      .set("has_high_bits", format.bits == 5 || format.bits == 6)
      .set("scale_bytes", static_cast<std::int64_t>(size_of(format.scale_type)))
      .set("half_scales", format.scale_type == DType::f16)
      .set("has_offset", format.has_offset)
      .set("figures", format.has_offset ? 2 : 1)
      .set("code_bias", format.code_bias());
}

BlockPanels block_panels(const Launch& launch) {
  constexpr std::int64_t width = 16;
  const BlockFormat& format = std::get<work::Product>(launch.work).blocks.value().format;
  return {format, format, launch.inputs[0].layout.shape[work::Product::depth],
          launch.inputs[1].layout.shape[work::Product::column], width};
}

Memory upload_blocks(Gpu& gpu, const BlockPanels& panels, Storage& storage, std::int64_t offset) {
  const Memory host = allocate_exact(panels.bytes());
  auto* const packed = static_cast<std::byte*>(host.get());
  panels.pack(storage.host() + offset, packed);
  return gpu.upload({packed, static_cast<std::size_t>(panels.bytes())});
}

}  // namespace shoal::gpu
