// An LSTM's recurrence, which is bound by how fast the weights are read in each step.

#include <array>
#include <cmath>
#include <numeric>

#include "backend/gpu/product/packed_operand.h"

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

/// Some drivers stop a thread after 65,535 rounds of its loops in all, and a step takes `rounds`.
std::vector<Dispatch> in_stretches(Gpu& gpu, const work::Lstm& work, const Launch& launch,
                                   const Shader& shader, std::int64_t rounds,
                                   std::int64_t team = 1) {
  const std::int64_t stretch = std::max<std::int64_t>(32768 / rounds, 1);
  const std::int64_t sequences = sequences_of(work);
  std::vector<Dispatch> dispatches;
  for (std::int64_t first = 0; first < work.steps; first += stretch) {
    const std::int64_t end = std::min(first + stretch, work.steps);
    dispatches.push_back(gpu.plan(
        shader, lstm_parameters(work, launch).add("first_step", first).add("end_step", end),
        sequences * team, moving_cost((end - first) * sequences * work.units * work.units)));
  }
  return dispatches;
}

/// A workgroup for each sequence, which goes through many steps.
std::vector<Dispatch> plan_one_group(Gpu& gpu, const work::Lstm& work, const Launch& launch,
                                     bool stands_by) {
  // It keeps many loads in flight. Standing by, it takes as many as one thread of a team.
  const std::int64_t units = work.units;
  const std::int64_t loads = stands_by ? units / 16 : std::gcd(units, 8);
  const std::int64_t room = (gpu.workgroup_bytes() - 4 * units) / (16 * units);
  const std::int64_t most_threads = std::min<std::int64_t>(gpu.workgroup_threads(), 1024);
  const std::int64_t most_lanes = stands_by ? 1 : 8;
  const std::int64_t lanes =
      std::max<std::int64_t>(std::min({most_threads / units, room, units / loads, most_lanes}), 1);
  const std::int64_t threads = std::min(round_up(lanes * units, 32), most_threads);
  Shader shader = lstm_shader("lstm", work);
  shader.set("lanes", lanes)
      .set("threads", threads)
      .set("loads", loads)
      .set("stands_by", stands_by);
  if (stands_by) shader.bindings.push_back({"stalled", DType::u32, Access::read_plain, "u32"});

  const std::int64_t rounds =
      ceil_div(lanes * units, threads) * (ceil_div(units, lanes * loads) + 4 * lanes + 8);
  return in_stretches(gpu, work, launch, shader, rounds);
}

Routine in_one_group(Gpu& gpu, const work::Lstm& work, const Launch& launch) {
  return [&gpu, dispatches = plan_one_group(gpu, work, launch, false)](Inputs inputs,
                                                                       const Memory& output) {
    const std::vector<Memory> arrays = gpu.arrays(inputs, output);
    for (const Dispatch& dispatch : dispatches) gpu.run(dispatch, arrays);
  };
}

/// The same with f16 weights, part of which then stays within the core.
Routine in_one_group_of_halves(Gpu& gpu, const work::Lstm& work, const Launch& launch) {
  const Layout& given = launch.inputs[1].layout;
  const PackedOperand weights(
      gpu, launch.inputs[1],
      given.reshaped({1, 1, 1, 1, given.size() / 4 / work.units, 4 * work.units}).value(), false,
      Packing::words);
  // Each thread reads so many runs of eight words. Five of those take 160 of its 255 registers.
  const std::int64_t eights = work.units / 16;
  const std::int64_t held = std::min<std::int64_t>(gpu.info().software ? 1 : 5, eights);
  const bool stages = held < eights && 162 * work.units <= gpu.workgroup_bytes();
  const bool reads_pairs = (eights - held - (stages ? 1 : 0)) % 2 == 0;
  Shader shader = lstm_shader("lstm_half", work);
  shader.bindings[1] = {"weights", DType::f16, Access::read_plain, "vec4u", Halves::native};
  shader.libraries.emplace_back("narrowing");
  shader.set("held", held).set("stages", stages).set("together", reads_pairs ? 2 : 1);
  return [&gpu, weights, dispatches = in_stretches(gpu, work, launch, shader, eights + 1)](
             Inputs inputs, const Memory& output) {
    const std::vector<Memory> arrays{inputs[0]->on(gpu), weights.on_device(*inputs[1]),
                                     inputs[2]->on(gpu), inputs[3]->on(gpu), output};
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

constexpr std::int64_t units_in_group = 16;

/// Workgroups that share the weights among their registers, and wait for each other at each step.
Routine in_teams(Gpu& gpu, const work::Lstm& work, const Launch& launch) {
  // Some milliseconds. A software driver's workgroups seldom run together.
  const std::int64_t patience = gpu.info().software ? 2 : 1 << 14;
  Shader shader = lstm_shader("lstm_team", work);
  shader.bindings.back() = {"output", DType::f32, Access::write_plain, "atomic<u32>"};
  shader.bindings.push_back({"stalled", DType::u32, Access::flag});
  shader.set("depth", work.units / 16).set("patience", patience);

  const std::int64_t size = launch.output().size();
  std::vector<Dispatch> dispatches{gpu.plan(Shader(shader).set("clears", true),
                                            lstm_parameters(work, launch),
                                            ceil_div(size, group_threads), moving_cost(size))};
  constexpr std::int64_t rounds = 16;
  for (const auto& part : {in_stretches(gpu, work, launch, shader.set("clears", false), rounds,
                                        work.units / units_in_group),
                           plan_one_group(gpu, work, launch, true)}) {
    dispatches.insert(dispatches.end(), part.begin(), part.end());
  }
  return [&gpu, dispatches = std::move(dispatches)](Inputs inputs, const Memory& output) {
    std::vector<Memory> arrays = gpu.arrays(inputs, output);
    arrays.push_back(gpu.allocate(sizeof(std::uint32_t)));
    for (const Dispatch& dispatch : dispatches) gpu.run(dispatch, arrays);
  };
}

struct LstmKernel {
  bool (*supports)(const work::Lstm&);
  /// The microseconds of a step.
  double (*cost)(const work::Lstm&, std::int64_t cores);
  Routine (*prepare)(Gpu&, const work::Lstm&, const Launch&);
};

/// For its barriers and its activations.
constexpr double least_step = 0.5;

constexpr auto lstm_kernels = std::to_array<LstmKernel>({
    {[](const work::Lstm&) { return true; },
     [](const work::Lstm& work, std::int64_t cores) {
       return (least_step + reading_time(work)) *
              static_cast<double>(ceil_div(sequences_of(work), cores));
     },
     in_one_group},
    {[](const work::Lstm& work) { return work.half && work.units % 16 == 0 && work.units <= 256; },
     [](const work::Lstm& work, std::int64_t cores) {
       return (least_step + reading_time(work) / 2) *
              static_cast<double>(ceil_div(sequences_of(work), cores));
     },
     in_one_group_of_halves},
    {[](const work::Lstm& work) { return work.units % 32 == 0; },
     [](const work::Lstm& work, std::int64_t cores) {
       constexpr double dispatch = 6.2;
       return dispatch + reading_time(work) * static_cast<double>(sequences_of(work)) /
                             static_cast<double>(cores);
     },
     step_by_step},
    {[](const work::Lstm& work) { return work.units % units_in_group == 0 && work.units <= 512; },
     [](const work::Lstm& work, std::int64_t cores) -> double {
       const std::int64_t team = work.units / units_in_group;
       if (sequences_of(work) * team > cores) return INFINITY;
       return team > 1 ? 2 * least_step : least_step;
     },
     in_teams},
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
