#include "backend/cpu/simd/limit.h"

#include "backend/cpu/simd/targets.h"

#include <hwy/targets.h>
#if HWY_ARCH_ARM_A64 && HWY_OS_LINUX
#include <sys/auxv.h>
#endif

#include "base/error.h"
#include "platform/os.h"

namespace shoal::cpu {
namespace {

std::string chosen_target() { return environment("SHOAL_CPU_TARGET").value_or("best"); }

}  // namespace

void limit_targets() {
  const std::string choice = chosen_target();
  // Better targets have lower bits.
  if (choice == "avx2") {
    hwy::DisableTargets(HWY_AVX2 - 1);
  } else if (choice == "sse4") {
    hwy::DisableTargets(HWY_SSE4 - 1);
  } else if (choice == "scalar") {
    hwy::DisableTargets(HWY_EMU128 - 1);
  } else if (choice != "best" && choice != "avx512") {
    fail("SHOAL_CPU_TARGET must be 'best', 'avx512', 'avx2', 'sse4' or 'scalar', not '{}'", choice);
  }
}

bool has_native_dot() {
#if HWY_ARCH_X86_64
  return chosen_target() == "best" && __builtin_cpu_supports("avx512vnni");
#elif HWY_ARCH_ARM_A64 && HWY_OS_LINUX
  return chosen_target() == "best" && (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0;
#else
  return false;
#endif
}

}  // namespace shoal::cpu
