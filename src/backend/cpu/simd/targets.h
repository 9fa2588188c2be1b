#pragma once

// Comes before any Highway header. Each target is another copy of every kernel, so those that add
// little are left out, as are vectors of unknown length, which cannot be held in arrays.

#define HWY_SHOAL_UNWANTED (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#if defined(__x86_64__)
// Better targets have lower bits: this drops the later variants of AVX-512.
#define HWY_DISABLED_TARGETS (HWY_SHOAL_UNWANTED | (HWY_AVX3 - 1))
#else
#define HWY_DISABLED_TARGETS HWY_SHOAL_UNWANTED
#endif

#if defined(__aarch64__)
// Every such processor has NEON. Highway 1.0 would choose it only beside AES, which some lack.
#define HWY_COMPILE_ONLY_STATIC
#define TOOLCHAIN_MISS_SYS_AUXV_H
#endif

// Arrays of vectors live in registers only if every loop over them is unrolled.
#define SHOAL_EACH(index, count) \
  _Pragma("GCC unroll 8") for (int index = 0; (index) < (count); ++(index))
