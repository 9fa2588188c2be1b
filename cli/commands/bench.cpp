// Times a few kinds of work on one device, with no model and no peer.

#include <fmt/format.h>
#include <shoal/nn.h>
#include <shoal/shoal.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "command.h"
#include "commands/device_check.h"

namespace shoal::cli {
namespace {

/// One size of a case.
struct Trial {
  std::string size;
  /// Of one run, in the case's unit times a second.
  double amount;
  std::function<void()> run;
};

struct Case {
  const char* work;
  const char* unit;
  /// Each step of `level` is about four to eight times the work.
  Trial (*prepare)(int level);
  int levels = 5;
  bool needs_gpu = false;
};

Array drawn(const Shape& shape, DType dtype = DType::f32) {
  Array values = astype(random::normal(shape), dtype);
  eval({values});
  return values;
}

Trial compiled(std::string size, double amount, const Arrays& inputs,
               const std::function<Array(const Arrays&)>& function) {
  return {std::move(size), amount, [inputs, plan = compile([function](const Arrays& in) -> Arrays {
                                              return {function(in)};
                                            })] { plan(inputs); }};
}

template <DType dtype>
Trial square_matmul(int level) {
  const std::int64_t side = 256 << level;
  return compiled(fmt::format("{}³", side), 2e-9 * std::pow(side, 3),
                  {drawn({side, side}, dtype), drawn({side, side}, dtype)},
                  [](const Arrays& in) { return matmul(in[0], in[1]); });
}

Trial convolution(int level) {
  constexpr std::int64_t channels = 128;
  const std::int64_t side = 24 << level;
  const Arrays inputs{drawn({1, channels, side, side}), drawn({channels, channels, 3, 3})};
  return compiled(fmt::format("{0} × {0}, {1} channels", side, channels),
                  18e-9 * std::pow((side - 2) * channels, 2), inputs,
                  [](const Arrays& in) { return conv(in[0], in[1]); });
}

Trial attention(int level) {
  constexpr std::int64_t heads = 16;
  constexpr std::int64_t features = 64;
  const std::int64_t tokens = 256 << level;
  const Shape shape{heads, tokens, features};
  return compiled(fmt::format("{} tokens, {} heads of {}", tokens, heads, features),
                  4e-9 * heads * features * std::pow(tokens, 2),
                  {drawn(shape), drawn(shape), drawn(shape)},
                  [](const Arrays& in) { return nn::attention(in[0], in[1], in[2]); });
}

Trial transforms(int level) {
  constexpr std::int64_t length = 4096;
  const std::int64_t count = 16 << (2 * level);
  return compiled(fmt::format("{} of length {}", count, length),
                  5e-9 * length * std::log2(length) * static_cast<double>(count),
                  {drawn({count, length}, DType::complex64)},
                  [](const Arrays& in) { return fft::fft(in[0]); });
}

/// Larger than a cache, and within WebGPU's least limit.
constexpr std::int64_t streamed = 30'000'000;
constexpr const char* streamed_size = "120 MB";

Trial addition(int /*level*/) {
  return compiled(streamed_size, 12e-9 * streamed, {drawn({streamed}), drawn({streamed})},
                  [](const Arrays& in) { return in[0] + in[1]; });
}

Trial round_trip(int /*level*/) {
  const auto host = std::make_shared<std::vector<float>>(streamed, 1);
  return {streamed_size, 8e-9 * streamed, [host] {
            const Array fresh = Array::wrap({host, host->data()}, {streamed}, DType::f32);
            std::ignore = (fresh + 1).bytes();
          }};
}

Trial small_launches(int /*level*/) {
  constexpr int count = 100;
  return compiled("64 elements", 1e-3 * count, {drawn({64})}, [](const Arrays& in) {
    Array x = in[0];
    for (int launch = 0; launch < count; ++launch) x = softmax(x);
    return x;
  });
}

constexpr auto cases = std::to_array<Case>({
    {"matmul, f32", "GFLOP/s", square_matmul<DType::f32>},
    {"matmul, f16", "GFLOP/s", square_matmul<DType::f16>},
    {"3 × 3 convolution, f32", "GFLOP/s", convolution},
    {"attention, f32", "GFLOP/s", attention},
    {"FFT, complex64", "GFLOP/s", transforms, 4},
    {"addition, f32", "GB/s", addition, 1},
    {"to the GPU and back", "GB/s", round_trip, 1, true},
    {"dependent launches", "thousand/s", small_launches, 1},
});

/// Of one run, as the mean of so many.
double seconds_of(const Trial& trial, int runs) {
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) trial.run();
  current_device().synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / runs;
}

/// The first size that takes this long is timed, so that a slow device is done as soon as a fast
/// one.
constexpr double long_enough = 0.005;

std::pair<std::string, double> measure(const Case& each, double seconds) {
  for (int level = 0;; ++level) {
    const Trial trial = each.prepare(level);
    seconds_of(trial, 1);  // compiles
    const double once = seconds_of(trial, 1);
    if (once < long_enough && level + 1 < each.levels) continue;
    // The first half lets a GPU's clock rise.
    constexpr int rounds = 10;
    const int runs = static_cast<int>(std::ceil(seconds / rounds / once));
    std::vector<double> times;
    while (times.size() < 2 || runs * std::reduce(times.begin(), times.end()) < seconds) {
      times.push_back(seconds_of(trial, runs));
    }
    times.erase(times.begin(), times.begin() + std::ssize(times) / 2);
    std::ranges::sort(times);
    return {trial.size, trial.amount / times[times.size() / 2]};
  }
}

class Bench : public Command {
  void declare(Arguments& arguments) override {
    arguments.add("--seconds", seconds_, "How long to time each case").shown_as("S").between(0, 60);
    arguments.add_device_options();
  }

  void run(Report& report) override {
    const DeviceInfo& device = current_device().info();
    const bool is_gpu = device.id != "cpu";
    const auto print = [&](const std::string& line) {
      if (!report.wanted()) fmt::print("{}\n", line);
      std::fflush(stdout);
    };
    print(fmt::format("- Shoal {}\n- CPU: {}, {} threads", SHOAL_VERSION,
                      Device::open("cpu").info().name, thread_count()));
    if (is_gpu) {
      std::vector<std::string> faulty;
      for (const auto& [kernel, fault] : check_against_cpu(current_device())) {
        if (!fault.empty()) faulty.push_back(kernel);
      }
      print(fmt::format("- GPU: {}; {}\n- Features: {}\n- Kernels that disagree with the CPU: {}",
                        device.name, device.driver, listed(device.features), listed(faulty)));
      report.set("driver", device.driver);
      report.set_json("faulty_kernels", faulty);
    }

    print(
        fmt::format("\n| work, on the {} | size | speed |\n|---|---|---|", is_gpu ? "GPU" : "CPU"));
    Json rows = Json::array();
    for (const Case& each : cases) {
      if (each.needs_gpu && !is_gpu) continue;
      const auto [size, speed] = measure(each, std::max(seconds_, long_enough));
      print(fmt::format("| {} | {} | {:.{}f} {} |", each.work, size, speed, speed < 100 ? 1 : 0,
                        each.unit));
      rows.push_back({{"work", each.work}, {"size", size}, {"speed", speed}, {"unit", each.unit}});
    }
    report.set_json("cases", rows);
  }

  static std::string listed(const std::vector<std::string>& names) {
    return names.empty() ? "none" : fmt::format("{}", fmt::join(names, ", "));
  }

  double seconds_ = 1;
};

const Registration<Bench> bench_command("bench", "Time this machine, for a bug report");

}  // namespace
}  // namespace shoal::cli
