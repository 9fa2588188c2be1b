#include "backend/cpu/kernels.h"
#include "backend/cpu/simd/simd.h"
#include "runtime/parallel.h"

namespace shoal::cpu {

Kernel prepare(const work::AdamStep& work, const Launch& launch) {
  return {[work, operands = launch.inputs](Inputs inputs, Outputs outputs) {
    const auto output = [&](int at) { return static_cast<float*>(outputs[at].get()); };
    const auto input = [&](int at) {
      return first_element<float>(inputs[at], operands[at].layout);
    };
    const std::int64_t count = operands[0].layout.size();
    const AdamArguments given{work,     input(0),    input(1),  input(2),  input(3),
                              input(4), input(4)[3], output(0), output(1), output(2)};
    parallel_ranges(count, task_elements / 2, [&](std::int64_t from, std::int64_t to) {
      row_kernels().adam(given, from, to);
    });
    return nullptr;
  }};
}

}  // namespace shoal::cpu
