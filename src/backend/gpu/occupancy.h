#pragma once

#include "backend/gpu/gpu.h"

namespace shoal::gpu {

/// Measures `Gpu::cores`, from how many threads run at once.
std::int64_t count_cores(Gpu& gpu);

}  // namespace shoal::gpu
