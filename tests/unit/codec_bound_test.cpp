// The error bound and the size limit, on awkward arrays, against the decoder's real output.

#include <bit>
#include <limits>
#include <numeric>

#include "codec/cells.h"
#include "codec/extremes.h"
#include "codec_fields.h"
#include "fuzz.h"
#include "suites.h"

namespace shoal::test {
namespace {

using codec::Options;
using codec::Target;

constexpr std::size_t header_bytes = 96;

template <class T>
void expect_cells_within(std::span<const T> given, std::span<const T> decoded,
                         const Options& options, double stated_bound) {
  const auto is_missing = [&](T cell) {
    return !std::isfinite(cell) || (options.fill && cell == static_cast<T>(*options.fill));
  };
  long double low = inf;
  long double high = -inf;
  long double squares = 0;
  double count = 0;
  double worst = 0;
  for (std::size_t at = 0; at < given.size(); ++at) {
    if (is_missing(given[at]) || options.target == Target::lossless) {
      ASSERT_EQ(std::bit_cast<codec::BitsOf<T>>(given[at]),
                std::bit_cast<codec::BitsOf<T>>(decoded[at]))
          << "at " << at;
      continue;
    }
    ASSERT_FALSE(is_missing(decoded[at])) << "at " << at;
    low = std::min<long double>(low, given[at]);
    high = std::max<long double>(high, given[at]);
    const double error = std::abs(double{given[at]} - decoded[at]);
    worst = std::max(worst, error);
    squares += static_cast<long double>(error) * error;
    ++count;
  }
  if (count == 0) return;
  for (std::size_t at = 0; at < given.size(); ++at) {
    ASSERT_EQ(decoded[at] == low, given[at] == low) << "at " << at;
    ASSERT_EQ(decoded[at] == high, given[at] == high) << "at " << at;
  }
  EXPECT_LE(worst, stated_bound);
  if (options.target == Target::psnr) {
    EXPECT_LE(std::sqrt(squares / count), (high - low) * std::pow(10.0L, -options.value / 20));
  } else {
    const bool relative = options.target == Target::relative;
    EXPECT_LE(worst, options.value * (relative ? static_cast<double>(high - low) : 1));
  }
}

/// Returns the stream's size.
std::size_t expect_round_trip(const Array& array, const Options& options) {
  const DeviceScope cpu(Device::open("cpu"));
  const Stream stream = codec::compress(array, options);
  EXPECT_LE(stream.size(), array.bytes().size() * 101 / 100 + header_bytes);
  const Array decoded = codec::decompress(stream);
  EXPECT_EQ(decoded.shape(), array.shape());
  const double bound = codec::Reader(stream).info().bound;
  if (array.dtype() == DType::f32) {
    expect_cells_within(array.values<float>(), decoded.values<float>(), options, bound);
  } else {
    expect_cells_within(array.values<double>(), decoded.values<double>(), options, bound);
  }
  return stream.size();
}

Shape random_shape(std::mt19937_64& random) {
  Shape shape(1 + random() % 4);
  const double longest = 2 * std::pow(6000.0, 1.0 / static_cast<double>(shape.size()));
  for (std::int64_t& length : shape) {
    length = random() % 6 == 0 ? 1 + static_cast<int>(random() % 3)
                               : 1 + static_cast<int>(longest * uniform(random));
  }
  return shape;
}

/// Changes a smooth field in one of the ways that real data is awkward.
void roughen(std::vector<double>& values, DType dtype, std::mt19937_64& random) {
  const bool single = dtype == DType::f32;
  const double tiniest = single ? 0x1p-149 : 0x1p-1074;
  const double largest =
      single ? std::numeric_limits<float>::max() : std::numeric_limits<double>::max();
  const double scale = std::pow(10, 50 * uniform(random) - 25);
  const double offset = std::pow(10, (single ? 7 : 15) * uniform(random));
  const std::vector<std::function<double(double)>> changes{
      [&](double x) { return x; },
      [&](double x) { return x * scale; },
      [&](double x) { return x + offset; },
      [&](double) { return scale; },
      [&](double x) { return std::max(x, 0.0); },
      [&](double x) { return std::round(x * 3); },
      [&](double x) { return x * tiniest * offset; },
      [&](double x) { return std::clamp(x, -1.0, 1.0) * largest; },
      [&](double x) { return std::pow(10, 30 * std::sin(x)); },
      [&](double) {
        return std::pow(10, 60 * uniform(random) - 30) * (random() % 2 == 0 ? 1 : -1);
      },
      [&](double x) { return random() % 200 == 0 ? 1e30 : x; },
      [&](double) {
        return single ? std::bit_cast<float>(static_cast<std::uint32_t>(random()))
                      : std::bit_cast<double>(random());
      }};
  std::ranges::transform(values, values.begin(), changes[random() % changes.size()]);
}

TEST(CodecBound, HoldsForSeededAwkwardArrays) {
  const std::array specials{std::nan(""), inf, -inf, -0.0, 0.0, -999.0, 1.0};
  for (int seed = 0; seed < rounds(1000) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const Shape shape = random_shape(random);
    const DType dtype = seed % 2 == 0 ? DType::f32 : DType::f64;
    std::vector<double> values = waves(shape, std::pow(10, -8 * uniform(random)), seed);
    roughen(values, dtype, random);
    for (std::size_t runs = random() % 3 == 0 ? 8 : 0; runs > 0; --runs) {
      const std::size_t start = random() % values.size();
      std::fill_n(&values[start], std::min<std::size_t>(random() % 300, values.size() - start),
                  specials[random() % specials.size()]);
    }
    Options options{static_cast<Target>(random() % 4)};
    options.value = options.target == Target::psnr ? 10 + 170 * uniform(random)
                    : random() % 4 == 0            ? std::pow(10, 620 * uniform(random) - 320)
                                                   : std::pow(10, -9 * uniform(random));
    if (random() % 3 == 0) options.fill = specials[random() % specials.size()];
    if (seed % 50 < 2) options.effort = codec::Effort::max;
    options.rewritable = options.target != Target::psnr && random() % 3 == 0;
    expect_round_trip(array_of(values, shape, dtype), options);
  }
}

/// Compresses one run of the cells at a time, as a store does when it is edited or rechunked.
template <class T>
void expect_bound_after_rewrites(const Array& array, const Options& options,
                                 std::mt19937_64& random) {
  const std::span<const T> first = array.values<T>();
  std::vector<T> cells(first.begin(), first.end());
  for (int rewrite = 0; rewrite < 12; ++rewrite) {
    const auto start = cells.begin() + static_cast<std::ptrdiff_t>(random() % cells.size());
    const auto count = static_cast<std::int64_t>(1 + random() % (cells.end() - start));
    const Array run(std::vector<T>(start, start + count), {count});
    const Array decoded = codec::decompress(codec::compress(run, options));
    std::ranges::copy(decoded.values<T>(), start);
  }
  expect_cells_within<T>(first, cells, options, inf);
}

TEST(CodecBound, HoldsAgainstTheFirstValuesOfRewrittenCells) {
  const DeviceScope cpu(Device::open("cpu"));
  for (int seed = 0; seed < rounds(300) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937_64 random(seed);
    const Shape shape{600};
    const DType dtype = seed % 2 == 0 ? DType::f32 : DType::f64;
    std::vector<double> values = waves(shape, std::pow(10, -4 * uniform(random)), seed);
    roughen(values, dtype, random);
    Options options{random() % 2 == 0 ? Target::absolute : Target::relative,
                    std::pow(10, -8 * uniform(random))};
    if (random() % 2 == 0) options.fill = 0;
    options.rewritable = true;
    const Array array = array_of(values, shape, dtype);
    if (dtype == DType::f32) {
      expect_bound_after_rewrites<float>(array, options, random);
    } else {
      expect_bound_after_rewrites<double>(array, options, random);
    }
  }
}

TEST(CodecBound, HoldsForEmptyAndTinyArrays) {
  for (const Shape& shape : std::vector<Shape>{{0}, {3, 0}, {0, 5, 1, 2}, {1}, {1, 1, 1, 1}, {2}}) {
    for (const Target target :
         {Target::lossless, Target::absolute, Target::relative, Target::psnr}) {
      expect_round_trip(array_of(waves(shape, 1), shape, DType::f32), {target, 0.01});
    }
  }
}

TEST(CodecBound, HoldsInBricksUnlikeTheSample) {
  const Shape shape{70 * 32768};
  std::vector<double> values = waves(shape, 0.01);
  std::mt19937_64 random(1);
  for (std::size_t start = 0; start < values.size(); start += 32768) {
    std::vector<double> part(&values[start], &values[start] + 32768);
    roughen(part, DType::f32, random);
    std::ranges::copy(part, &values[start]);
  }
  expect_round_trip(array_of(values, shape, DType::f32), {Target::absolute, 1e-3});
}

/// Many bricks can show that no value is far, which spares a search. One brick cannot.
TEST(CodecBound, FarValuesDoNotDependOnTheBricks) {
  std::mt19937_64 random(4);
  const Shape shape{400};
  int with_far_values = 0;
  for (int round = 0; round < 300; ++round) {
    std::vector<double> values(shape[0]);
    const double floor = round % 3 == 0 ? 0.6 : 0;
    for (double& value : values) value = std::max(uniform(random), floor);
    for (int mark = 0; mark < round % 8; ++mark) {
      values[random() % values.size()] = 0.5 + (uniform(random) - 0.5) * (1 + round % 5);
    }
    const auto extremes_with = [&](std::int64_t brick) {
      const codec::Field field{values.data(), DType::f64, shape};
      codec::HostSource source(field);
      source.bricks = codec::Bricks(shape, {brick});
      std::vector<std::int64_t> all(source.bricks.count());
      std::iota(all.begin(), all.end(), 0);
      std::vector<codec::Survey> surveys = source.survey(all, {});
      const codec::Tolerance found = codec::find_extremes(source, std::nan(""), surveys);
      return std::array{found.valid.least, found.second_least, found.second_greatest,
                        found.valid.greatest};
    };
    const auto expected = extremes_with(shape[0]);
    EXPECT_EQ(extremes_with(10), expected) << round;
    with_far_values += expected[3] < std::ranges::max(values) ? 1 : 0;
  }
  EXPECT_GT(with_far_values, 30);
  EXPECT_LT(with_far_values, 200);
}

TEST(CodecSize, ConstantAndMissingCellsCostLittle) {
  const Shape shape{40, 60, 70};
  const Options options{Target::absolute, 1e-3, 1e35};
  std::vector<double> values = waves(shape, 0.02);
  const std::size_t whole = expect_round_trip(array_of(values, shape, DType::f32), options);
  for (double& value : values) value = value > 0.5 ? 1e35 : value < -1 ? std::nan("") : value;
  EXPECT_LT(expect_round_trip(array_of(values, shape, DType::f32), options), whole);
  EXPECT_LT(expect_round_trip(array_of(values, shape, DType::f32), {Target::absolute, 1e-3}),
            whole);
  std::ranges::fill(values, 2.5);
  EXPECT_LT(expect_round_trip(array_of(values, shape, DType::f32), options), header_bytes);
}

/// Even noise of height h, kept within e, needs log2(h / 2e) bits a cell.
TEST(CodecSize, NearsTheEntropyOfNoise) {
  const Shape shape{300, 400};
  const double bits =
      8.0 * static_cast<double>(expect_round_trip(array_of(waves(shape, 0.064), shape, DType::f32),
                                                  {Target::absolute, 1e-3}));
  EXPECT_LT(bits / 120000, 5 + 0.75);
}

TEST(CodecSize, OnlyAVerySmoothFieldGetsLargeBricks) {
  const Shape shape{70, 80, 130};
  const auto bricks_with = [&](double noise) {
    const Array array = array_of(waves(shape, noise), shape, DType::f32);
    expect_round_trip(array, {Target::absolute, 1e-3});
    const Stream stream = compress_on_cpu(array, {Target::absolute, 1e-3});
    return codec::Reader(stream).info().bricks;
  };
  EXPECT_EQ(bricks_with(0), 1);
  EXPECT_GT(bricks_with(0.01), 1);
}

TEST(Codec, BricksStayWithinTheFormatsLimit) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 100'000; ++round) {
    Shape shape(1 + random() % 4);
    const double octaves = 36.0 / static_cast<double>(shape.size());
    for (std::int64_t& length : shape) length = std::lround(std::exp2(octaves * uniform(random)));
    const Shape brick = codec::choose_brick(shape, codec::most_brick_cells / 2);
    ASSERT_LE(element_count(brick), codec::most_brick_cells) << to_string(shape);
    ASSERT_GT(element_count(brick), 0) << to_string(shape);
  }
}

TEST(Codec, RefusesWhatItCannotCompress) {
  const DeviceScope cpu(Device::open("cpu"));
  const Array line(std::vector<float>{1, 2}, {2});
  EXPECT_ERROR(codec::compress(Array(std::vector<int>{1}, {1}), {}), "f32 and f64", "i32");
  EXPECT_ERROR(codec::compress(reshape(line, {1, 1, 1, 1, 2}), {}), "1 to 4 dimensions");
  EXPECT_ERROR(codec::compress(line, {Target::absolute, -1}), "not negative");
  EXPECT_ERROR(codec::compress(line, {Target::absolute, 1, 1e300}), "does not fit in f32");
  EXPECT_ERROR(codec::compress(line, {.target = Target::psnr, .value = 9, .rewritable = true}),
               "not a PSNR");
  const Stream stream = codec::compress(line, {});
  Stream cells(7);
  EXPECT_ERROR(codec::Reader(stream).read({}, cells), "takes 8 bytes");
  EXPECT_ERROR(codec::Reader(stream).read({{{1, 3}}}), "1:3", "[2]");
}

}  // namespace
}  // namespace shoal::test
