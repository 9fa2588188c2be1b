#pragma once

#include "backend/gpu/gpu.h"

namespace shoal::gpu {

/// Past these, tiles are faster.
inline constexpr std::int64_t most_matvec_rows = 8;

/// Whether the product is a few rows times a model's weights: see shaders/product_matvec.wgsl.
bool suits_matvec(const work::Product& work, const Launch& launch);

Routine prepare_matvec(Gpu& gpu, const work::Product& work, const Launch& launch);

}  // namespace shoal::gpu
