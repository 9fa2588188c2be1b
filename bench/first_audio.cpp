// How long a listener waits, from text to the first samples on the host.
//
//   shoal_first_audio MODEL DEVICE < SENTENCES
//
// It speaks each line as a new text, and prints the milliseconds until its first audio. The first
// lines warm the model.

#include <fmt/format.h>
#include <shoal/shoal.h>
#include <shoal/speech.h>

#include <chrono>
#include <iostream>

int main(int argc, char** argv) try {
  using namespace shoal;
  if (argc != 3) throw Error("usage: shoal_first_audio MODEL DEVICE < SENTENCES");
  const DeviceScope scope(Device::open(argv[2]));
  const auto model = speech::Model::load(argv[1]);
  for (std::string line; std::getline(std::cin, line);) {
    const auto start = std::chrono::steady_clock::now();
    speech::Stream stream(model, {}, [&](const speech::Chunk& /*chunk*/) {
      const std::chrono::duration<double, std::milli> wait =
          std::chrono::steady_clock::now() - start;
      fmt::print("{}\n", wait.count());
      return false;
    });
    if (stream.write(line)) stream.finish();
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "shoal_first_audio: {}\n", error.what());
  return 1;
}
