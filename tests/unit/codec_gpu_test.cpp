// A GPU writes the same streams as the CPU, and reads them to the same bytes.

#include "codec/fit/fit.h"
#include "codec/format/directory.h"
#include "codec/gpu/encoder.h"
#include "codec_fields.h"
#include "suites.h"

namespace shoal::test {
namespace {

using codec::Options;
using codec::Target;

/// Returns the recipes that the stream used.
codec::Model expect_as_on_cpu(const Array& array, const Options& options,
                              bool stays_on_gpu = true) {
  const Stream stream = compress_on_cpu(array, options);
  const Stream cells = decode_on("cpu", stream);
  const std::int64_t fallbacks = counters().cpu_fallbacks;
  EXPECT_TRUE(codec::compress(array, options) == stream);
  EXPECT_TRUE(decode_on("gpu", stream) == cells);
  EXPECT_EQ(counters().cpu_fallbacks == fallbacks, stays_on_gpu);
  return codec::read_directory(stream).model;
}

/// Rough enough, at a fine bound, for prediction to beat a wavelet.
std::vector<double> plateaus(const Shape& shape) {
  std::vector<double> values = waves(shape, 0.05);
  for (double& value : values) value = std::max(value, 0.0);
  return values;
}

TEST_P(GpuOnly, CodecWaveletWithUnevenBricks) {
  const Shape shape{23, 67, 201};
  std::vector<double> values = waves(shape, 0.01);
  // Ripples, or the field would be so smooth as to get one large brick.
  for (double& value : values) value += 0.1 * std::sin(12 * value);
  const Array array = array_of(values, shape, dtype);
  const Options options{Target::absolute, 0.011};
  EXPECT_TRUE(expect_as_on_cpu(array, options)[codec::wavelet_role]);

  const Stream stream = compress_on_cpu(array, options);
  ASSERT_GT(codec::Reader(stream).info().bricks, 1);
  const codec::Selection part{{{3, 20}, {66, 67}, {40, 150}}};
  EXPECT_TRUE(decode_on("gpu", stream, part) == decode_on("cpu", stream, part));

  const std::int64_t readbacks = counters().readbacks;
  const Array decoded = codec::decompress(stream);
  EXPECT_EQ(counters().readbacks, readbacks);
  const Stream again = codec::compress(decoded, {Target::relative, 0.004});
  EXPECT_TRUE(again == compress_on_cpu(decoded, {Target::relative, 0.004}));
}

TEST_P(GpuOnly, CodecDropsAWaveletThatWasNotChosen) {
  const Shape shape{9, 40, 70};
  const Array array = array_of(waves(shape, 0.01), shape, dtype);
  const codec::Field field{array.bytes().data(), dtype, shape};
  codec::HostSource source(field);
  source.bricks = codec::Bricks(shape, shape);
  const std::array<std::int64_t, 1> indices{0};
  const codec::Sample sample{source.read(indices)};
  const auto scheme_with = [&](codec::Role role) {
    return codec::fit_scheme(sample, {0.01}, {.brick = source.bricks.brick, .only_role = role});
  };
  const codec::Scheme expected = scheme_with(codec::wavelet_role);
  const codec::Scheme chosen = scheme_with(codec::predictive_role);
  ASSERT_TRUE(expected.model[codec::wavelet_role]);

  const std::vector<codec::Survey> surveys = source.survey(indices, {});
  codec::GpuEncoder encoder(*codec::current_gpu(), source, expected, 0, surveys);
  EXPECT_TRUE(std::ranges::equal(encoder.finish(chosen).at(0),
                                 codec::encode_brick(sample.bricks[0], chosen)));
}

TEST_P(GpuOnly, CodecPredictionAtAnyScale) {
  const Shape shape{9, 41, 70};
  for (const double scale : {1.0, -3e37, 1e-41}) {
    std::vector<double> values = plateaus(shape);
    for (double& value : values) value *= scale;
    const auto model = expect_as_on_cpu(array_of(values, shape, dtype), {Target::relative, 1e-3});
    EXPECT_TRUE(model[codec::predictive_role]);
  }
}

TEST_P(GpuOnly, CodecFindsMarksInCellsOnTheDevice) {
  const Shape shape{9, 41, 70};
  std::vector<double> values = waves(shape, 0.01);
  std::fill_n(&values[100], 50, -9999);
  values[9000] = 1e20;
  const Array on_gpu = array_of(values, shape, dtype) * 1.0F;
  const Stream stream = codec::compress(on_gpu, {Target::relative, 1e-3});
  EXPECT_TRUE(stream == compress_on_cpu(on_gpu, {Target::relative, 1e-3}));
  EXPECT_LT(codec::Reader(stream).info().bound, 0.01);
}

/// Holes of a few marks, and whole rows and planes of the first.
void punch_holes(std::vector<double>& values, const Shape& shape, std::span<const double> marks) {
  std::mt19937_64 random(2);
  const std::int64_t count = std::ssize(values);
  const auto fill = [&](std::int64_t first, std::int64_t length, double mark) {
    std::fill(values.begin() + first, values.begin() + std::min(first + length, count), mark);
  };
  for (std::int64_t hole = 0; hole < count / 400; ++hole) {
    const auto first = static_cast<std::int64_t>(random() % values.size());
    fill(first, static_cast<std::int64_t>(1 + random() % 30), marks[hole % marks.size()]);
  }
  fill(0, 3, marks.back());
  fill(count / 2, count / shape[0] * 2 + 2, marks[0]);
  fill(count - 3, 3, marks[0]);
}

TEST_P(GpuOnly, CodecMasksStayOnTheDevice) {
  const std::array marks{std::nan(""), -9999.0, HUGE_VAL, 0.125};
  const Options options{Target::absolute, 0.004, 0.125};
  for (const Shape& shape : {Shape{21, 45, 70}, Shape{301, 251}}) {
    for (const bool is_smooth : {true, false}) {
      std::vector<double> values = is_smooth ? waves(shape, 0.002) : plateaus(shape);
      punch_holes(values, shape, marks);
      const Array array = array_of(values, shape, dtype);
      const codec::Model model = expect_as_on_cpu(array, options);
      EXPECT_TRUE(model[codec::mask_role]);
      EXPECT_EQ(model[codec::wavelet_role].has_value(), is_smooth);
      // A GPU's product may be another NaN, so both sides take its result.
      const Array on_gpu = array * 1.0F;
      const Stream stream = codec::compress(on_gpu, options);
      EXPECT_TRUE(stream == compress_on_cpu(on_gpu, options));
    }
  }
}

TEST_P(GpuOnly, CodecBricksOfLittleButMarks) {
  constexpr std::int64_t brick = 32768;
  const Shape shape{6 * brick};
  std::vector<double> values = waves(shape, 0.002);
  std::fill_n(&values[brick], 3 * brick, std::nan(""));
  std::fill_n(&values[2 * brick + 50], 100, HUGE_VAL);
  values[3 * brick + 7] = 0.5;
  // Half of a brick in gaps of one cell is the most work for the wavelet's input.
  for (std::int64_t at = 4 * brick; at < 5 * brick; at += 2) values[at] = std::nan("");
  expect_as_on_cpu(array_of(values, shape, dtype), {Target::absolute, 0.004});
}

TEST_P(GpuOnly, CodecLeavesTooManyMarksToTheCpu) {
  const Shape shape{3 * 32768};
  for (const std::uint32_t kinds : {15, 16}) {
    const std::vector<double> smooth = plateaus(shape);
    std::vector<float> values(smooth.begin(), smooth.end());
    // They lie in two segments of one brick.
    for (std::uint32_t kind = 0; kind < kinds; ++kind) {
      values[2000 * (kinds - kind)] = std::bit_cast<float>(0x7fc00000U + kind);
    }
    expect_as_on_cpu(Array(values, shape), {Target::absolute, 1e-3}, kinds == 15);
  }
}

/// Bands of every width and height, since narrow ones overlap their planes.
TEST_P(GpuOnly, CodecSeededShapes) {
  std::mt19937_64 random(3);
  const auto length = [&](std::int64_t most) {
    return 4 + static_cast<std::int64_t>(uniform(random) * static_cast<double>(most));
  };
  int wavelets = 0;
  for (unsigned round = 0; round < 12; ++round) {
    const Shape shape{length(30), length(70), length(round % 2 == 0 ? 30 : 150)};
    SCOPED_TRACE(to_string(shape));
    const Array array = array_of(waves(shape, 0.004, round), shape, dtype);
    wavelets += expect_as_on_cpu(array, {Target::absolute, 0.003})[codec::wavelet_role] ? 1 : 0;
  }
  EXPECT_GT(wavelets, 6);
}

/// Transfers go in pieces of 8 MiB, and some record lies across two.
TEST_P(GpuOnly, CodecStreamLongerThanOneTransfer) {
  const Shape shape{80, 256, 256};
  std::mt19937_64 random(5);
  std::vector<float> values(element_count(shape));
  for (float& value : values) value = static_cast<float>(uniform(random));
  const Array array(values, shape);
  const std::int64_t fallbacks = counters().cpu_fallbacks;
  const Stream stream = codec::compress(array, {Target::absolute, 4e-5});
  EXPECT_EQ(counters().cpu_fallbacks, fallbacks);
  EXPECT_GT(stream.size(), 8U << 20U);
  EXPECT_TRUE(stream == compress_on_cpu(array, {Target::absolute, 4e-5}));
}

TEST_P(GpuOnly, CodecOutliersTakeEscapesAndRawBits) {
  const Shape shape{9, 41, 70};
  std::vector<double> values = plateaus(shape);
  for (std::size_t at = 0; at < values.size(); at += 997)
    values[at] = static_cast<double>(at % 16000);
  expect_as_on_cpu(array_of(values, shape, dtype), {Target::absolute, 2e-3});
}

TEST_P(GpuOnly, CodecTakesStridedAndBigEndianFields) {
  const Shape shape{41, 70};
  const std::vector<double> wide = plateaus({41, 140});
  const std::vector<float> values(wide.begin(), wide.end());
  std::vector<float> swapped = values;
  for (float& value : swapped) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
  const auto stream_on = [&](const std::string& device, const codec::Field& field) {
    const DeviceScope scope(Device::open(device));
    Stream stream;
    codec::compress(field, {Target::absolute, 1e-3},
                    [&](auto piece) { codec::append(stream, piece); });
    return stream;
  };
  codec::Field big_endian{swapped.data(), DType::f32, shape};
  big_endian.big_endian = true;
  for (const codec::Field& field :
       {codec::Field{values.data(), DType::f32, shape, {70, 1}},
        codec::Field{values.data(), DType::f32, shape, {140, 2}},
        codec::Field{values.data(), DType::f32, shape, {1, 41}}, big_endian}) {
    EXPECT_TRUE(stream_on("gpu", field) == stream_on("cpu", field));
  }
}

TEST_P(GpuOnly, CodecBandsLongerThanOneDispatch) {
  for (const Shape& shape : {Shape{45001}, Shape{20001, 3}}) {
    expect_as_on_cpu(array_of(plateaus(shape), shape, dtype), {Target::absolute, 1e-3});
  }
}

TEST_P(GpuOnly, CodecWaveletWithANetwork) {
  const Shape shape{30, 60, 80};
  std::vector<double> values = waves(shape, 0);
  for (double& value : values) value += 0.3 * std::sin(12 * value) * std::max(value, 0.0);
  const Stream stream = compress_on_cpu(array_of(values, shape, dtype),
                                        {Target::absolute, 0.003, {}, codec::Effort::max});
  const auto recipe = codec::read_directory(stream).model[codec::wavelet_role];
  ASSERT_TRUE(recipe && recipe->network);
  const std::int64_t fallbacks = counters().cpu_fallbacks;
  EXPECT_TRUE(decode_on("gpu", stream) == decode_on("cpu", stream));
  EXPECT_EQ(counters().cpu_fallbacks, fallbacks);
}

TEST_P(GpuOnly, CodecFourAxes) {
  const Shape shape{7, 9, 12, 33};
  const auto model =
      expect_as_on_cpu(array_of(waves(shape, 0.01), shape, dtype), {Target::absolute, 0.01});
  EXPECT_TRUE(model[codec::wavelet_role]);
}

TEST_P(GpuOnly, CodecMixesKindsOfBrick) {
  const Shape shape{5 * 32768};
  std::vector<double> values = plateaus(shape);
  std::mt19937_64 random(1);
  std::fill_n(&values[0], 32768, 7);
  std::fill_n(&values[40000], 100, std::nan(""));
  std::fill_n(&values[41000], 100, 0.25);
  for (double& value : std::span(values).last(32768)) value = std::exp(80 * uniform(random));
  const Array array = array_of(values, shape, dtype);
  const Options options{Target::absolute, 1e-3, 0.25};
  EXPECT_TRUE(expect_as_on_cpu(array, options, false)[codec::mask_role]);
  const Array on_gpu = array * 1.0F;
  const Stream stream = codec::compress(on_gpu, options);
  EXPECT_TRUE(stream == compress_on_cpu(on_gpu, options));
  expect_as_on_cpu(array_of(values, shape, DType::f64), options, false);
}

}  // namespace
}  // namespace shoal::test
