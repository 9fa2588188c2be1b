#include "backend/cpu/kernels.h"
#include "backend/cpu/simd.h"
#include "core/parallel.h"

namespace shoal::cpu {

Routine prepare(const work::AdamStep& work, const Launch& launch) {
  return [work, operands = launch.inputs](Inputs inputs, std::byte* output) {
    const auto input = [&](int at) {
      return first_element<float>(inputs[at], operands[at].layout);
    };
    const std::int64_t count = operands[0].layout.size();
    const AdamArguments given{work,     input(0), input(1),  input(2),
                              input(3), input(4), *input(5), reinterpret_cast<float*>(output),
                              count};
    parallel_ranges(count, task_elements / 2, [&](std::int64_t from, std::int64_t to) {
      row_kernels().adam(given, from, to);
    });
  };
}

}  // namespace shoal::cpu
