// Shoal's side of codec_cases.py: checks one field's round trip, then times it.
//
//   shoal_codec_bench FIELD.npy DEVICE THREADS ROUNDS TARGET VALUE [max]
//
// TARGET is abs or rel. It prints one JSON object, whose times are medians in milliseconds.

#include <shoal/codec.h>
#include <shoal/npy.h>
#include <shoal/shoal.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "codec/gpu/decoder.h"
#include "graph/evaluate.h"
#include "runtime/parallel.h"
#include "runtime/statistics.h"

namespace shoal {
namespace {

using Figures = std::map<std::string, std::vector<double>>;

/// Warms up for as long as it measures, since a GPU lowers its clock when idle.
std::vector<double> times_of(int rounds, const std::function<void()>& work) {
  std::vector<double> times;
  for (int round = -rounds; round < rounds; ++round) {
    const double start = now_us();
    work();
    if (round >= 0) times.push_back((now_us() - start) / 1000);
  }
  return times;
}

template <class T>
double largest_error(std::span<const T> given, std::span<const T> decoded) {
  double largest = 0;
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (std::isnan(given[at]) != std::isnan(decoded[at])) fail("a NaN was lost or made");
    if (!std::isnan(given[at]))
      largest = std::max(largest, std::abs(double{given[at]} - decoded[at]));
  }
  return largest;
}

void add_kernel_times(Figures& figures, const std::string& phase,
                      const std::function<void()>& work) {
  start_profile();
  work();
  for (const KernelTime& kernel : stop_profile()) {
    std::vector<double>& total = figures[phase + "/" + kernel.name];
    total.resize(1);
    total[0] += kernel.duration_us / 1000;
  }
}

/// Compresses into memory that is used again, as decoding does. All threads copy the pieces there.
class Encoder {
 public:
  Encoder(const Array& field, const codec::Options& options) : field_(field), options_(options) {}

  std::span<const std::byte> operator()() {
    std::size_t size = 0;
    codec::compress(field_, options_, [&](std::span<const std::byte> piece) {
      if (size + piece.size() > stream_.size()) stream_.resize(size + piece.size());
      parallel_copy(stream_.data() + size, piece.data(), piece.size());
      size += piece.size();
    });
    return std::span(stream_).first(size);
  }

 private:
  Array field_;
  codec::Options options_;
  std::vector<std::byte> stream_;
};

void time_on_device(const Array& field, const codec::Options& options,
                    const std::vector<std::byte>& stream, int rounds, Figures& figures) {
  const Device device = current_device();
  const auto decode = [&] {
    const Array result = codec::decompress(stream);
    device.synchronize();
  };
  figures["decode_to_device_ms"] = times_of(rounds, decode);
  add_kernel_times(figures, "decode", decode);
  {
    const codec::Directory directory = codec::read_directory(stream);
    const codec::Window window{{}, directory.bricks.array};
    codec::GpuDecoder decoder(*codec::current_gpu(), directory,
                              codec::wanted_bricks(stream, directory, window), window);
    figures["decode_on_device_ms"] = times_of(rounds, [&] {
      (void)decoder.decode();
      device.synchronize();
    });
  }
  if (options.effort == codec::Effort::max) return;

  const Array on_device = field * 1.0F;
  eval({on_device});
  Encoder encoder(on_device, options);
  const auto encode = std::ref(encoder);
  if (!std::ranges::equal(encode(), stream)) fail("the array on the device gave another stream");
  figures["encode_from_device_ms"] = times_of(rounds, encode);
  add_kernel_times(figures, "encode", encode);
}

void run(const std::vector<std::string>& words) {
  if (words.size() < 6) fail("usage: FIELD.npy DEVICE THREADS ROUNDS abs|rel VALUE [max]");
  const Array field = load_npy(words[0]);
  set_thread_count(std::stoi(words[2]));
  const int rounds = std::stoi(words[3]);
  const codec::Options options{
      words[4] == "abs" ? codec::Target::absolute : codec::Target::relative,
      std::stod(words[5]),
      {},
      words.size() > 6 ? codec::Effort::max : codec::Effort::normal};

  const DeviceScope cpu(Device::open("cpu"));
  const std::vector<std::byte> stream = codec::compress(field, options);
  const Array decoded = codec::decompress(stream);
  const double error = field.dtype() == DType::f32
                           ? largest_error(field.values<float>(), decoded.values<float>())
                           : largest_error(field.values<double>(), decoded.values<double>());
  if (error > codec::Reader(stream).info().bound) fail("an error of {} breaks the bound", error);

  const DeviceScope chosen(Device::open(words[1]));
  std::vector<std::byte> cells(field.bytes().size());
  Encoder encoder(field, options);
  const auto encode = std::ref(encoder);
  const auto decode = [&] { codec::Reader(stream).read({}, cells); };
  decode();
  if (!std::ranges::equal(cells, decoded.bytes())) fail("{} decodes to other bytes", words[1]);
  Figures figures{{"bytes", {static_cast<double>(stream.size())}}, {"error", {error}}};
  figures["decode_ms"] = times_of(rounds, decode);
  if (options.effort == codec::Effort::normal) {
    if (!std::ranges::equal(encode(), stream)) fail("{} gives another stream", words[1]);
    figures["encode_ms"] = times_of(rounds, encode);
  }
  if (words[1] != "cpu") time_on_device(field, options, stream, rounds, figures);

  std::vector<std::string> fields;
  for (const auto& [name, values] : figures) {
    fields.push_back(fmt::format("\"{}\": [{:.9g}]", name, fmt::join(values, ", ")));
  }
  fmt::print("{{{}}}\n", fmt::join(fields, ", "));
}

}  // namespace
}  // namespace shoal

int main(int argc, char** argv) {
  try {
    shoal::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 1;
  }
}
