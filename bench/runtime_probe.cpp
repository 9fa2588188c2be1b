// What the runtime itself costs: transfers, and threads that work side by side.
//
//   shoal_runtime_probe transfers DEVICE
//   shoal_runtime_probe threads DEVICE MINILM.onnx

#include <fmt/format.h>
#include <shoal/onnx.h>
#include <shoal/shoal.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <thread>

namespace shoal {
namespace {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

void transfers(Device device) {
  constexpr std::int64_t count = 64 << 20;
  const auto host = std::make_shared<std::vector<float>>(count, 1.0F);
  std::vector<double> up;
  std::vector<double> down;
  for (int round = 0; round < 9; ++round) {
    const Array x = Array::wrap({host, host->data()}, {count}, DType::f32);
    const Array y = x + 1;
    up.push_back(seconds_of([&] { eval({y}), device.synchronize(); }));
    down.push_back(seconds_of([&] { std::ignore = y.bytes(); }));
    if (y.values<float>().back() != 2) throw Error("the array came back wrong");
  }
  constexpr double gigabytes = count * sizeof(float) / 1e9;
  fmt::print("256 MiB: {:.1f} GB/s up, {:.1f} GB/s down\n", gigabytes / median(up),
             gigabytes / median(down));
}

void add_beside_matmul(Device device) {
  constexpr std::int64_t side = 4096;
  const Array large(std::vector(side * side, 1.0F), {side, side});
  const Array small(std::vector(4, 1.0F), {4});
  std::ignore = (small + small).bytes();
  std::atomic<bool> done = false;
  double matmul_seconds = 0;
  std::jthread other([&] {
    const DeviceScope scope(device);
    matmul_seconds = seconds_of([&] { std::ignore = matmul(large, large).bytes(); });
    done = true;
  });
  double longest = 0;
  for (; !done; std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
    longest = std::max(longest, seconds_of([&] { std::ignore = (small + small).bytes(); }));
  }
  fmt::print("beside a matmul of {:.0f} ms, the slowest add took {:.2f} ms\n", matmul_seconds * 1e3,
             longest * 1e3);
}

void sentences(Device device, const onnx::Model& model) {
  constexpr std::int64_t tokens = 12;
  constexpr int rounds = 400;
  const auto embed = [&] {
    const DeviceScope scope(device);
    for (int round = 0; round < rounds; ++round) {
      const Array ids(std::vector<std::int64_t>(tokens, 1), {1, tokens});
      std::ignore = model.run(Arrays(model.inputs().size(), ids))[0].bytes();
    }
  };
  embed();
  for (const int count : {1, 4}) {
    const double seconds = seconds_of([&] {
      std::vector<std::jthread> threads(count);
      for (std::jthread& thread : threads) thread = std::jthread(embed);
    });
    fmt::print("{} threads: {:.0f} sentences a second\n", count, count * rounds / seconds);
  }
}

}  // namespace
}  // namespace shoal

int main(int argc, char** argv) try {
  using namespace shoal;
  const std::vector<std::string> words(argv + 1, argv + argc);
  const bool is_transfers = words.size() == 2 && words[0] == "transfers";
  if (!is_transfers && (words.size() != 3 || words[0] != "threads")) {
    throw Error("usage: shoal_runtime_probe transfers DEVICE | threads DEVICE MINILM.onnx");
  }
  const Device device = Device::open(words[1]);
  const DeviceScope scope(device);
  if (is_transfers) {
    transfers(device);
  } else {
    add_beside_matmul(device);
    sentences(device, onnx::Model::load(words[2]));
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "shoal_runtime_probe: {}\n", error.what());
  return 1;
}
