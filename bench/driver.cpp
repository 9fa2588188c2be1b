// Times work whose data is already on the device, for compare.py.
//
//   shoal_bench WORK DEVICE INPUTS.npz RESULT.npy ROUNDS CALLS
//
// WORK is a kernel case or an ONNX file. It stores the first result, then prints the milliseconds
// per call of each round, a line each. A round is CALLS calls and one wait for the device.

#include <fmt/core.h>
#include <shoal/npy.h>
#include <shoal/onnx.h>
#include <shoal/shoal.h>

#include <chrono>
#include <functional>

#include "graph/model.h"

namespace shoal {
namespace {

using Arrays = std::vector<Array>;
using Work = std::function<Arrays()>;

Work compiled(const Arrays& inputs, CompiledFunction::Function function) {
  return [inputs, plan = std::make_shared<CompiledFunction>(std::move(function))] {
    return (*plan)(inputs);
  };
}

Work work_named(const std::string& name, const std::map<std::string, Array>& inputs) {
  if (name.ends_with(".onnx")) {
    const onnx::Model model = onnx::Model::load(name);
    Arrays ordered;
    for (const onnx::Port& port : model.inputs()) ordered.push_back(inputs.at(port.name));
    return [model, ordered] { return model.run(ordered); };
  }
  const Array& a = inputs.at("a");
  const Array& b = inputs.at("b");
  if (name == "matmul") {
    return compiled({a, b}, [](const Arrays& in) -> Arrays { return {matmul(in[0], in[1])}; });
  }
  if (name == "conv1d") {
    // As in a model, the weights are packed once.
    return compiled({a}, [weight = constant(b)](const Arrays& in) -> Arrays {
      const Shape half = {weight.shape(2) / 2};
      return {conv(in[0], weight, {.pad_before = half, .pad_after = half})};
    });
  }
  if (name == "chain") {
    return compiled({a, b}, [](const Arrays& in) -> Arrays {
      return {relu(in[0] * in[1] + 0.5) * sigmoid(in[0]) - in[1]};
    });
  }
  throw Error("unknown work: " + name);
}

void run(const std::vector<std::string>& words) {
  if (words.size() != 6) {
    throw Error("usage: shoal_bench WORK DEVICE INPUTS.npz RESULT.npy ROUNDS CALLS");
  }
  const Device device = Device::open(words[1]);
  const DeviceScope scope(device);
  const Work work = work_named(words[0], load_npz(words[2]));
  save_npy(words[3], work().front());

  const int rounds = std::stoi(words[4]);
  const int calls = std::stoi(words[5]);
  for (int round = 0; round < rounds; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) eval(work());
    device.synchronize();
    const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
    fmt::print("{}\n", time.count() / calls);
  }
  if (counters().cpu_fallbacks > 0) throw Error("some of the work fell back to the CPU");
}

}  // namespace
}  // namespace shoal

int main(int argc, char** argv) {
  try {
    shoal::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "shoal_bench: {}\n", error.what());
    return 1;
  }
}
