// Times work whose data is already on the device, for compare.py.
//
//   shoal_bench WORK DEVICE THREADS INPUTS.npz RESULT.npy
//
// WORK is a kernel case or an ONNX file. It stores the first result and prints a line, so that the
// result can be checked. Then each number on the standard input starts a round of that many calls
// and one wait for the device, and it prints the round's milliseconds per call.

#include <fmt/format.h>
#include <shoal/fft.h>
#include <shoal/npy.h>
#include <shoal/onnx.h>
#include <shoal/shoal.h>

#include <chrono>
#include <functional>
#include <iostream>

#include "graph/model.h"

namespace shoal {
namespace {

using Work = std::function<Arrays()>;

Work compiled(const Arrays& inputs, ArrayFunction function) {
  return [inputs, plan = std::make_shared<CompiledFunction>(std::move(function))] {
    return (*plan)(inputs);
  };
}

Work of_one(const Array& input, Array (*function)(const Array&)) {
  return compiled({input}, [=](const Arrays& in) -> Arrays { return {function(in[0])}; });
}

Work work_named(const std::string& name, const std::map<std::string, Array>& inputs) {
  if (name.ends_with(".onnx")) {
    const onnx::Model model = onnx::Model::load(name);
    Arrays ordered;
    for (const onnx::Port& port : model.inputs()) ordered.push_back(inputs.at(port.name));
    return [model, ordered] { return model.run(ordered); };
  }
  const Array& a = inputs.at("a");
  if (name == "fft") return of_one(a, [](const Array& x) { return fft::fft(x); });
  if (name == "fftn") return of_one(a, [](const Array& x) { return fft::fftn(x); });
  if (name == "rfft") return of_one(a, [](const Array& x) { return fft::rfft(x); });
  const Array& b = inputs.at("b");
  if (name.ends_with("matmul")) {
    // As in a training step, the shapes stay.
    const ArrayFunction product =
        compile([turned = name == "turned_matmul"](const Arrays& in) -> Arrays {
          return {matmul(turned ? transpose(in[0]) : in[0], in[1])};
        });
    return [=] { return product({a, b}); };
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
  if (words.size() != 5) {
    throw Error("usage: shoal_bench WORK DEVICE THREADS INPUTS.npz RESULT.npy");
  }
  set_thread_count(std::stoi(words[2]));
  const Device device = Device::open(words[1]);
  const DeviceScope scope(device);
  const Work work = work_named(words[0], load_npz(words[3]));
  save_npy(words[4], work().front());
  fmt::print("stored\n");
  std::fflush(stdout);

  for (int calls = 0; std::cin >> calls;) {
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
