#include "backend/webgpu/gpu.h"

namespace shoal::webgpu {

Routine prepare(Gpu& gpu, const work::AdamStep& work, const Launch& launch) {
  Shader shader{"adam"};
  Parameters parameters;
  for (const std::string name : {"weight", "gradient", "mean", "square", "rates", "scale"}) {
    parameters.add(name + "_offset", launch.inputs[shader.bindings.size()].layout.offset);
    shader.bindings.push_back({name, DType::f32});
  }
  shader.bindings.push_back({"output", DType::f32, Access::write_elements});
  const std::int64_t count = launch.inputs[0].layout.size();
  parameters.add("count", count)
      .add_float("beta1", work.beta1)
      .add_float("rest1", 1 - work.beta1)
      .add_float("beta2", work.beta2)
      .add_float("rest2", 1 - work.beta2)
      .add_float("epsilon", work.epsilon)
      .add_float("decay", work.decay);
  return single(
      gpu, gpu.plan(shader, parameters, ceil_div(count, group_threads), moving_cost(3 * count)));
}

}  // namespace shoal::webgpu
