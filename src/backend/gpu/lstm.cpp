#include <numeric>

#include "backend/gpu/gpu.h"

namespace shoal::gpu {

Routine prepare(Gpu& gpu, const work::Lstm& work, const Launch& launch) {
  // A step is bound by how fast one core reads the weights, so it keeps many loads in flight.
  const std::int64_t units = work.units;
  const std::int64_t loads = std::gcd(units, 8);
  const std::int64_t room = (gpu.workgroup_bytes() - 4 * units) / (16 * units);
  const std::int64_t most_threads = std::min<std::int64_t>(gpu.workgroup_threads(), 1024);
  const std::int64_t lanes = std::max<std::int64_t>(
      std::min({most_threads / units, room, units / loads, std::int64_t{8}}), 1);
  const std::int64_t threads = std::min(round_up(lanes * units, 32), most_threads);
  Shader shader{"lstm",
                {},
                {{"gates", DType::f32},
                 {"weights", DType::f32},
                 {"hidden", DType::f32},
                 {"cell", DType::f32},
                 {"output", DType::f32, Access::write_elements}}};
  shader.set("units", units).set("lanes", lanes).set("threads", threads).set("loads", loads);

  // Some drivers stop a thread after 65,535 rounds of its loops in all.
  const std::int64_t rounds =
      ceil_div(lanes * units, threads) * (ceil_div(units, lanes * loads) + 4 * lanes + 8);
  const std::int64_t stretch = std::max<std::int64_t>(32768 / rounds, 1);
  const std::int64_t sequences = work.batch * work.directions;
  std::vector<Dispatch> dispatches;
  for (std::int64_t first = 0; first < work.steps; first += stretch) {
    const std::int64_t end = std::min(first + stretch, work.steps);
    Parameters parameters;
    parameters.add("gates_offset", launch.inputs[0].layout.offset)
        .add("weights_offset", launch.inputs[1].layout.offset)
        .add("hidden_offset", launch.inputs[2].layout.offset)
        .add("cell_offset", launch.inputs[3].layout.offset)
        .add("steps", work.steps)
        .add("sequences", sequences)
        .add("directions", work.directions)
        .add("first_step", first)
        .add("end_step", end);
    dispatches.push_back(gpu.plan(shader, parameters, sequences,
                                  moving_cost((end - first) * sequences * units * units)));
  }
  return [&gpu, dispatches = std::move(dispatches)](Inputs inputs, const Memory& output) {
    const std::vector<Memory> arrays = gpu.arrays(inputs, output);
    for (const Dispatch& dispatch : dispatches) gpu.run(dispatch, arrays);
  };
}

}  // namespace shoal::gpu
