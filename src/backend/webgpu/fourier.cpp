#include "backend/webgpu/gpu.h"
#include "core/error.h"

namespace shoal::webgpu {

Routine prepare(Gpu& /*gpu*/, const work::Fourier& /*work*/, const Launch& /*launch*/) {
  unsupported("fft: the GPU has no kernel");
}

}  // namespace shoal::webgpu
