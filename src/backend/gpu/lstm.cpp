// An LSTM's recurrence, which is bound by how fast the weights are read in each step.

#include <array>
#include <cmath>
#include <numeric>

#include "backend/gpu/gpu.h"

namespace shoal::gpu {
namespace {

std::int64_t sequences_of(const work::Lstm& work) { return work.batch * work.directions; }

/// The microseconds that one core of an H200 takes over a step's weights.
double reading_time(const work::Lstm& work) {
  return static_cast<double>(16 * work.units * work.units) / 150e3;
}

Shader lstm_shader(std::string kernel, const work::Lstm& work) {
  return Shader{std::move(kernel),
                {},
                {{"gates", DType::f32},
                 {"weights", DType::f32},
                 {"hidden", DType::f32},
                 {"cell", DType::f32},
                 {"output", DType::f32, Access::write_elements}}}
      .set("units", work.units);
}

Parameters lstm_parameters(const work::Lstm& work, const Launch& launch) {
  return Parameters()
      .add("gates_offset", launch.inputs[0].layout.offset)
      .add("weights_offset", launch.inputs[1].layout.offset)
      .add("hidden_offset", launch.inputs[2].layout.offset)
      .add("cell_offset", launch.inputs[3].layout.offset)
      .add("steps", work.steps)
      .add("sequences", sequences_of(work))
      .add("directions", work.directions);
}

/// A workgroup for each sequence, which goes through many steps.
Routine in_one_group(Gpu& gpu, const work::Lstm& work, const Launch& launch) {
  // It keeps many loads in flight.
  const std::int64_t units = work.units;
  const std::int64_t loads = std::gcd(units, 8);
  const std::int64_t room = (gpu.workgroup_bytes() - 4 * units) / (16 * units);
  const std::int64_t most_threads = std::min<std::int64_t>(gpu.workgroup_threads(), 1024);
  const std::int64_t lanes = std::max<std::int64_t>(
      std::min({most_threads / units, room, units / loads, std::int64_t{8}}), 1);
  const std::int64_t threads = std::min(round_up(lanes * units, 32), most_threads);
  const Shader shader =
      lstm_shader("lstm", work).set("lanes", lanes).set("threads", threads).set("loads", loads);

  // Some drivers stop a thread after 65,535 rounds of its loops in all.
  const std::int64_t rounds =
      ceil_div(lanes * units, threads) * (ceil_div(units, lanes * loads) + 4 * lanes + 8);
  const std::int64_t stretch = std::max<std::int64_t>(32768 / rounds, 1);
  const std::int64_t sequences = sequences_of(work);
  std::vector<Dispatch> dispatches;
  for (std::int64_t first = 0; first < work.steps; first += stretch) {
    const std::int64_t end = std::min(first + stretch, work.steps);
    dispatches.push_back(gpu.plan(
        shader, lstm_parameters(work, launch).add("first_step", first).add("end_step", end),
        sequences, moving_cost((end - first) * sequences * units * units)));
  }
  return [&gpu, dispatches = std::move(dispatches)](Inputs inputs, const Memory& output) {
    const std::vector<Memory> arrays = gpu.arrays(inputs, output);
    for (const Dispatch& dispatch : dispatches) gpu.run(dispatch, arrays);
  };
}

/// A dispatch for each step, so that every core has a share of it.
Routine step_by_step(Gpu& gpu, const work::Lstm& work, const Launch& launch) {
  const Dispatch first =
      gpu.plan(lstm_shader("lstm_step", work).set("loads", work.units / 32),
               lstm_parameters(work, launch).add("step", 0), sequences_of(work) * work.units / 8,
               moving_cost(sequences_of(work) * work.units * work.units));
  return [&gpu, first, steps = work.steps](Inputs inputs, const Memory& output) {
    const std::vector<Memory> arrays = gpu.arrays(inputs, output);
    Dispatch dispatch = first;
    for (std::uint32_t& step = dispatch.words.back(); step < steps; ++step)
      gpu.run(dispatch, arrays);
  };
}

struct LstmKernel {
  bool (*supports)(const work::Lstm&);
  /// The microseconds of a step.
  double (*cost)(const work::Lstm&, std::int64_t cores);
  Routine (*prepare)(Gpu&, const work::Lstm&, const Launch&);
};

constexpr auto lstm_kernels = std::to_array<LstmKernel>({
    {[](const work::Lstm&) { return true; },
     [](const work::Lstm& work, std::int64_t cores) {
       return reading_time(work) * static_cast<double>(ceil_div(sequences_of(work), cores));
     },
     in_one_group},
    {[](const work::Lstm& work) { return work.units % 32 == 0; },
     [](const work::Lstm& work, std::int64_t cores) {
       constexpr double dispatch = 3.5;
       return dispatch + reading_time(work) * static_cast<double>(sequences_of(work)) /
                             static_cast<double>(cores);
     },
     step_by_step},
});

const LstmKernel& cheapest(const work::Lstm& work, std::int64_t cores) {
  return *std::ranges::min_element(lstm_kernels, {}, [&](const LstmKernel& kernel) {
    return kernel.supports(work) ? kernel.cost(work, cores) : INFINITY;
  });
}

}  // namespace

Routine prepare(Gpu& gpu, const work::Lstm& work, const Launch& launch) {
  return cheapest(work, gpu.cores()).prepare(gpu, work, launch);
}

}  // namespace shoal::gpu
