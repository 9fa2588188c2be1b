// Shows what a new input size costs a warm model.
//
//   shoal_new_sizes MODEL.onnx DEVICE THREADS INPUTS.npz...
//
// It runs each set of inputs once, stores the outputs as INPUTS.out.npz, and prints a line of JSON
// with the time and the counts that the run added. Each run has the same seed, and Piper's tokens
// are padded as they are for speech.

#include <fmt/format.h>
#include <shoal/npy.h>
#include <shoal/shoal.h>

#include <chrono>

#include "graph/replay.h"
#include "speech/models/padded_model.h"

namespace shoal {
namespace {

double timed_run(const speech::PaddedModel& model, std::filesystem::path path) {
  const auto inputs = load_npz(path);
  const auto start = std::chrono::steady_clock::now();
  const auto outputs = model.run(inputs);
  for (const auto& [name, array] : outputs) std::ignore = array.bytes();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  save_npz(path.replace_extension(".out.npz"), outputs);
  return time.count();
}

void run(std::span<char*> words) {
  if (words.size() < 5)
    throw Error("usage: shoal_new_sizes MODEL.onnx DEVICE THREADS INPUTS.npz...");
  set_thread_count(std::stoi(words[3]));
  const DeviceScope scope(Device::open(words[2]));
  const speech::PaddedModel model(words[1], {}, Precision::f32);
  for (const char* path : words.subspan(4)) {
    const Counters before = counters();
    const std::int64_t traces_before = trace_count();
    random::seed(1);
    const double time = timed_run(model, path);
    fmt::print(
        "{{\"ms\": {}, \"compiles\": {}, \"cpu_fallbacks\": {}, \"launches\": {}, \"readbacks\": "
        "{}, \"traces\": {}}}\n",
        time, counters().compiles - before.compiles,
        counters().cpu_fallbacks - before.cpu_fallbacks, counters().launches - before.launches,
        counters().readbacks - before.readbacks, trace_count() - traces_before);
  }
}

}  // namespace
}  // namespace shoal

int main(int argc, char** argv) try {
  shoal::run({argv, argv + argc});
} catch (const std::exception& error) {
  fmt::print(stderr, "shoal_new_sizes: {}\n", error.what());
  return 1;
}
