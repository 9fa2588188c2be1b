#include "backend/webgpu/gpu.h"

namespace shoal::webgpu {

Routine prepare(Gpu& gpu, const work::Random& work, const Launch& launch) {
  const std::int64_t quads = ceil_div(launch.output.size(), 4);
  Parameters parameters;
  parameters.add("quads", quads)
      .add("seed_low", static_cast<std::uint32_t>(work.seed))
      .add("seed_high", static_cast<std::uint32_t>(work.seed >> 32U))
      .add("draw_low", static_cast<std::uint32_t>(work.draw))
      .add("draw_high", static_cast<std::uint32_t>(work.draw >> 32U));
  const Shader shader{"random", {}, {{"output", DType::f32, Access::write_quads}}};
  return single(gpu, gpu.plan(shader, parameters, ceil_div(quads, group_threads),
                              moving_cost(launch.output.size())));
}

}  // namespace shoal::webgpu
