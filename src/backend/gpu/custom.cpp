#include "backend/gpu/gpu.h"

namespace shoal::gpu {

Kernel prepare(Gpu& gpu, const work::Custom& work, const Launch& /*launch*/) {
  const auto& [shader, parameters, groups, cost] = *work.shader;
  return {[&gpu, dispatch = gpu.plan(shader, parameters, groups, cost)](Inputs inputs, Outputs) {
    std::vector<Memory> arrays;
    for (Storage* const input : inputs) arrays.push_back(input->on(gpu));
    gpu.run(dispatch, arrays);
    return SharedError();
  }};
}

}  // namespace shoal::gpu
