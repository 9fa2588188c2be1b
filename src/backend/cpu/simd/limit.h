#pragma once

// SHOAL_CPU_TARGET keeps kernels to an older instruction set, so that one machine can test them
// all.

namespace shoal::cpu {

/// Turns off the Highway targets that are past the limit.
void limit_targets();

/// Whether AVX-512 kernels may use its integer dot products.
bool has_vnni();

}  // namespace shoal::cpu
