#pragma once

// SHOAL_CPU_TARGET keeps kernels to an older instruction set, so that one machine can test them
// all.

namespace shoal::cpu {

/// Turns off the Highway targets that are past the limit.
void limit_targets();

/// Whether kernels may use an instruction for dots of four bytes: AVX-512's VNNI, or NEON's.
bool has_native_dot();

}  // namespace shoal::cpu
