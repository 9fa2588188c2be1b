#include "backend/gpu/gpu.h"

namespace shoal::gpu {

Routine prepare(Gpu& gpu, const work::Random& work, const Launch& launch) {
  const std::int64_t quads = ceil_div(launch.output().size(), 4);
  Parameters parameters;
  parameters.add("quads", quads)
      .add("key_offset", launch.inputs[0].layout.offset)
      .add("skipped", work.skipped);
  const Shader shader{
      "random", {}, {{"stream", DType::u32}, {"output", DType::f32, Access::write_quads}}};
  return single(gpu, gpu.plan(shader, parameters, ceil_div(quads, group_threads),
                              moving_cost(launch.output().size())));
}

}  // namespace shoal::gpu
