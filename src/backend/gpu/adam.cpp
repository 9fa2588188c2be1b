#include "backend/gpu/gpu.h"

namespace shoal::gpu {

Kernel prepare(Gpu& gpu, const work::AdamStep& work, const Launch& launch) {
  Shader shader{"adam"};
  Parameters parameters;
  for (const std::string name : {"weight", "gradient", "mean", "square", "rates"}) {
    parameters.add(name + "_offset", launch.inputs[shader.bindings.size()].layout.offset);
    shader.bindings.push_back({name, DType::f32});
  }
  for (const char* name : {"new_weight", "new_mean", "new_square"}) {
    shader.bindings.push_back({name, DType::f32, Access::write_elements});
  }
  const std::int64_t count = launch.inputs[0].layout.size();
  parameters.add("count", count)
      .add_float("beta1", work.beta1)
      .add_float("rest1", 1 - work.beta1)
      .add_float("beta2", work.beta2)
      .add_float("rest2", 1 - work.beta2)
      .add_float("epsilon", work.epsilon)
      .add_float("decay", work.decay);
  Dispatch dispatch =
      gpu.plan(shader, parameters, ceil_div(count, group_threads), moving_cost(3 * count));
  return {[&gpu, dispatch = std::move(dispatch)](Inputs inputs, Outputs outputs) {
    std::vector<Memory> arrays = gpu.arrays(inputs, outputs[0]);
    arrays.insert(arrays.end(), outputs.begin() + 1, outputs.end());
    gpu.run(dispatch, arrays);
    return nullptr;
  }};
}

}  // namespace shoal::gpu
