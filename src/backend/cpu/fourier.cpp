#include "backend/cpu/kernels.h"
#include "core/error.h"

namespace shoal::cpu {

Routine prepare(const work::Fourier& /*work*/, const Launch& /*launch*/) {
  unsupported("fft: the CPU has no kernel");
}

}  // namespace shoal::cpu
