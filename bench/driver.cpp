// Shoal's side of most cases of compare.py.
//
//   shoal_bench WORK f32|f16|auto DEVICE THREADS INPUTS.npz OUTPUTS.npz
//
// WORK is a kernel case or an ONNX file. It stores the first outputs, so that they can be checked,
// and prints the milliseconds that they took. It then answers each line of its input with a time:
//
//   a number   so many calls on data that is on the device, and one wait; the time is per call
//   a path     one call on the inputs in that file, from host arrays to host arrays
//
// It ends with a report.

#include <fmt/format.h>
#include <shoal/fft.h>
#include <shoal/npy.h>
#include <shoal/shoal.h>

#include <chrono>
#include <functional>
#include <iostream>

#include "graph/compiled.h"
#include "platform/os.h"
#include "speech/models/padded_model.h"

namespace shoal {
namespace {

using Named = std::map<std::string, Array>;
using Work = std::function<Named(const Named&)>;

/// As in a training step, the shapes stay.
Work of_two(const std::function<Array(const Array&, const Array&)>& function) {
  return [plan = compile([=](const Arrays& in) -> Arrays { return {function(in[0], in[1])}; })](
             const Named& in) -> Named { return {{"y", plan({in.at("a"), in.at("b")})[0]}}; };
}

/// As in a model, they may vary.
Work of_one(const std::function<Array(const Array&)>& function) {
  const auto plan = std::make_shared<CompiledFunction>(
      [=](const Arrays& in) -> Arrays { return {function(in[0])}; });
  return [plan](const Named& in) -> Named { return {{"y", (*plan)({in.at("a")})[0]}}; };
}

Work work_named(const std::string& name, Precision precision, const Named& inputs) {
  if (name.ends_with(".onnx")) {
    // Piper then runs as it does for `shoal say`, and any other model as for `shoal infer`.
    return std::bind_front(&speech::PaddedModel::run, speech::PaddedModel(name, {}, precision));
  }
  if (name == "fft") return of_one([](const Array& x) { return fft::fft(x); });
  if (name == "fftn") return of_one([](const Array& x) { return fft::fftn(x); });
  if (name == "rfft") return of_one([](const Array& x) { return fft::rfft(x); });
  if (name == "matmul") return of_two(matmul);
  if (name == "turned_matmul") {
    return of_two([](const Array& a, const Array& b) { return matmul(transpose(a), b); });
  }
  if (name == "chain") {
    return of_two(
        [](const Array& a, const Array& b) { return relu(a * b + 0.5) * sigmoid(a) - b; });
  }
  if (name == "conv1d") {
    return of_one([weight = constant(inputs.at("b"))](const Array& x) {
      const Shape half = {weight.shape(2) / 2};
      return conv(x, weight, {.pad_before = half, .pad_after = half});
    });
  }
  throw Error("unknown work: " + name);
}

Named on_host(Named outputs) {
  for (const auto& [name, array] : outputs) std::ignore = array.bytes();
  return outputs;
}

double milliseconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

void answer(double milliseconds) { std::cout << milliseconds << '\n' << std::flush; }

void run(const std::vector<std::string>& words) {
  if (words.size() != 6) {
    throw Error("usage: shoal_bench WORK f32|f16|auto DEVICE THREADS INPUTS.npz OUTPUTS.npz");
  }
  set_thread_count(std::stoi(words[3]));
  const Device device = Device::open(words[2]);
  const DeviceScope scope(device);
  const Named inputs = load_npz(words[4]);
  const std::map<std::string, Precision> precisions{
      {"f32", Precision::f32}, {"f16", Precision::f16}, {"auto", Precision::automatic}};
  const Work work = work_named(words[0], precisions.at(words[1]), inputs);
  Named outputs;
  const double first = milliseconds_of([&] { outputs = on_host(work(inputs)); });
  save_npz(words[5], std::exchange(outputs, {}));
  answer(first);

  const std::int64_t first_compiles = counters().compiles;
  std::vector<std::int64_t> output_sizes;
  std::map<std::string, Named> files;
  for (std::string line; std::getline(std::cin, line);) {
    if (!line.ends_with(".npz")) {
      const int calls = std::stoi(line);
      answer(milliseconds_of([&] {
               for (int call = 0; call < calls; ++call) work(inputs);
               device.synchronize();
             }) /
             calls);
      continue;
    }
    if (!files.contains(line)) files.emplace(line, line == words[4] ? inputs : load_npz(line));
    Named fresh;  // unknown to the device
    for (const auto& [name, array] : files.at(line)) {
      const auto owner = std::make_shared<Array>(array);
      fresh.emplace(name, Array::wrap({owner, array.bytes().data()}, array.shape(), array.dtype()));
    }
    answer(milliseconds_of([&] { outputs = on_host(work(fresh)); }));
    output_sizes.push_back(std::exchange(outputs, {}).begin()->second.size());
  }
  if (counters().cpu_fallbacks > 0) throw Error("some of the work fell back to the CPU");
  fmt::print("{{\"peak_memory_bytes\": {}, \"later_compiles\": {}, \"output_sizes\": [{}]}}\n",
             peak_resident_bytes(), counters().compiles - first_compiles,
             fmt::join(output_sizes, ", "));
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
