// A GPU writes the same streams as the CPU, and reads them to the same bytes.

#include "codec/format/directory.h"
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
