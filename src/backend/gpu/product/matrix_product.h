#pragma once

// Matmul and convolution on matrix units; see shaders/product_matrix.wgsl.

#include "backend/gpu/gpu.h"

namespace shoal::gpu {

/// Whether the GPU has them, the operands are or may become f16, and there is enough depth. It does
/// not depend on the number of rows.
bool suits_matrix_units(const Gpu& gpu, const work::Product& work, const Launch& launch);

/// `for_all_sizes` also requests the pipelines that other sizes need.
Routine prepare_on_matrix_units(Gpu& gpu, const work::Product& work, const Launch& launch,
                                bool for_all_sizes);

/// Whether the weights are read as a language model's file has them, with a row of f16 for each
/// column. That is fastest for a few rows, and matrix units can share them.
bool keeps_weights_along_depth(const Gpu& gpu, const Launch& launch);

}  // namespace shoal::gpu
