#pragma once

// A product's weights that are quantised in blocks, as shaders/blocks.wgsl unpacks them.

#include "backend/gpu/gpu.h"
#include "runtime/block_panels.h"

namespace shoal::gpu {

/// Says whether B, the second binding, is in blocks, and in which. A thread fetches `run` of their
/// depth at a time: 8, 16, or 32 if that divides a block.
void describe_blocks(Shader& shader, const work::Product& work, std::int64_t run);

BlockPanels block_panels(const Launch& launch);

/// Packs them on the host. They start `offset` bytes into `storage`.
Memory upload_blocks(Gpu& gpu, const BlockPanels& panels, Storage& storage, std::int64_t offset);

}  // namespace shoal::gpu
