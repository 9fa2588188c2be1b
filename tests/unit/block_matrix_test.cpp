// Weights in GGUF's blocks. tests/onnx has the other formats, and each instruction set.

#include <cmath>
#include <random>
#include <span>

#include "graph/compiled.h"
#include "ops/linalg/quantized.h"
#include "suites.h"

namespace shoal::test {
namespace {

constexpr std::int64_t block_codes = 32;

struct Stored {
  std::vector<std::uint8_t> bytes;
  /// [column, depth]
  std::vector<double> weights;
};

/// Seeded blocks of Q8_0, Q4_0 or Q4_1, and their values as ggml defines them.
Stored gguf_blocks(const BlockFormat& format, std::int64_t count) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same on every run
  Stored stored;
  const auto add_half = [&] {
    const Half half(static_cast<float>(random() % 200) / 999 - 0.1F);
    stored.bytes.insert(stored.bytes.end(), {static_cast<std::uint8_t>(half.bits),
                                             static_cast<std::uint8_t>(half.bits >> 8U)});
    return static_cast<double>(static_cast<float>(half));
  };
  for (std::int64_t block = 0; block < count; ++block) {
    const double d = add_half();
    const double m = format.has_offset ? add_half() : -8 * d;
    std::vector<std::uint8_t> qs(block_codes * format.bits / 8);
    for (std::uint8_t& byte : qs) stored.bytes.push_back(byte = random());
    for (std::size_t j = 0; j < block_codes; ++j) {
      stored.weights.push_back(format.bits == 8 ? d * static_cast<std::int8_t>(qs[j])
                                                : d * (j < 16 ? qs[j] & 15 : qs[j - 16] >> 4) + m);
    }
  }
  return stored;
}

/// Compares `y` with sums in double precision of the rows `x` times `weights`, [column, depth].
void expect_product(const Array& y, std::span<const float> x, const std::vector<double>& weights) {
  const std::int64_t columns = y.shape(1);
  const std::int64_t depth = std::ssize(weights) / columns;
  ASSERT_EQ(y.shape(0) * depth, std::ssize(x));
  const auto values = y.to_vector<double>();
  for (std::int64_t at = 0; at < y.size(); ++at) {
    double sum = 0;
    double size = 0;
    for (std::int64_t k = 0; k < depth; ++k) {
      const double term = x[at / columns * depth + k] * weights[at % columns * depth + k];
      sum += term;
      size += std::abs(term);
    }
    ASSERT_NEAR(values[at], sum, 0x1p-21 * size);
  }
}

TEST_P(EachDevice, MatmulWithGgufBlocks) {
  constexpr std::int64_t depth = 160;
  constexpr std::int64_t columns = 70;
  for (const BlockFormat format :
       {BlockFormat{.bits = 8}, BlockFormat{}, BlockFormat{.has_offset = true}}) {
    const Stored stored = gguf_blocks(format, columns * depth / block_codes);
    const Shape shape{columns, std::ssize(stored.bytes) / columns};
    const BlockMatrix matrix(shoal::constant(Array(stored.bytes, shape)), format, depth);
    for (const std::int64_t rows : {1, 3, 8, 19}) {
      // Whole numbers, with 127 in each block, are their own rounding to 8 bits.
      std::vector<float> x(rows * depth);
      for (std::size_t at = 0; at < x.size(); ++at) {
        x[at] = at % block_codes == 5 ? 127 : static_cast<float>(at * 37 % 255) - 127;
      }
      for (const bool may_round : {false, true}) {
        SCOPED_TRACE(testing::Message() << format.bits << " bits, " << rows << " rows");
        expect_product(matrix.multiply(Array(x, {rows, depth}), may_round), x, stored.weights);
      }
    }
  }
}

// A GPU has a kernel for a few rows, one for a few rows that are not whole quads, and tiles.
TEST_P(GpuOnly, MatmulWithSuperBlocks) {
  constexpr std::int64_t depth = 4608;
  constexpr std::int64_t columns = 36;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same on every run
  for (const BlockFormat format : {BlockFormat{.bits = 5, .has_offset = true, .blocks_in_super = 8},
                                   BlockFormat{.bits = 6, .block = 16, .blocks_in_super = 16}}) {
    // Any two such bytes are a finite f16.
    std::vector<std::uint8_t> bytes(columns * format.column_bytes(depth));
    for (std::uint8_t& byte : bytes) byte = (byte = random()) % 128 < 124 ? byte : 0;
    std::vector<float> weights(columns * depth);
    dequantize_column(format, reinterpret_cast<const std::byte*>(bytes.data()), columns * depth,
                      weights.data());
    const BlockMatrix matrix(shoal::constant(Array(bytes, {columns, format.column_bytes(depth)})),
                             format, depth);
    for (const auto& [rows, offset] : {std::pair{1, 0}, {2, 1}, {19, 0}}) {
      std::vector<float> x(offset + rows * depth);
      for (float& value : x) value = static_cast<float>(random() % 255) - 127;
      const Array view = reshape(slice(Array(x, {std::ssize(x)}), 0, offset, {}), {rows, depth});
      SCOPED_TRACE(testing::Message() << format.bits << " bits, " << rows << " rows");
      expect_product(matrix.multiply(view, false), std::span(x).subspan(offset),
                     {weights.begin(), weights.end()});
    }
  }
}

TEST_P(GpuOnly, NormedProducts) {
  constexpr std::int64_t depth = 96;
  constexpr std::int64_t columns = 22;
  // The second half of each is the gate.
  const Stored stored = gguf_blocks(q4_0, 2 * columns * depth / block_codes);
  const Array blocks =
      shoal::constant(Array(stored.bytes, {2 * columns, q4_0.column_bytes(depth)}));
  const Array floats =
      shoal::constant(astype(Array(stored.weights, {2 * columns, depth}), DType::f32));
  const Array weight = shoal::constant(sample({depth}, DType::f32, -1, 1).array);
  for (const auto& [rows, quantised, gated] :
       {std::tuple{1, true, true}, {7, false, true}, {2, true, false}}) {
    const auto matrix = [&, quantised = quantised](std::int64_t first) -> ProductWeights {
      if (quantised) return {slice(blocks, 0, first, first + columns), q4_0};
      return {transpose(slice(floats, 0, first, first + columns))};
    };
    const Array x = sample({rows, depth}, DType::f32, -3, 3).array;
    const auto y = normed_product(x, {weight, 0.5}, matrix(0),
                                  gated ? std::optional(matrix(columns)) : std::nullopt)
                       .value()
                       .to_vector<double>();
    const auto values = x.to_vector<double>();
    const auto product = [&](std::int64_t row, std::int64_t column) {
      double sum = 0;
      double squares = 0;
      for (std::int64_t k = 0; k < depth; ++k) {
        const double value = values[row * depth + k];
        sum += value * weight.values<float>()[k] * stored.weights[column * depth + k];
        squares += value * value;
      }
      return sum / std::sqrt(squares / depth + 0.5);
    };
    for (std::int64_t at = 0; at < rows * columns; ++at) {
      const double gate = product(at / columns, columns + at % columns);
      const double expected =
          product(at / columns, at % columns) * (gated ? gate / (1 + std::exp(-gate)) : 1);
      ASSERT_NEAR(y[at], expected, 0x1p-16 * (1 + std::abs(expected))) << rows << " rows";
    }
  }
  EXPECT_FALSE(normed_product(ones({9, depth}), {weight, 0.5}, {transpose(floats)}));
}

TEST_P(GpuOnly, BlocksPastTheLargestArrayAreCut) {
  const std::int64_t limit = current_device().info().max_array_bytes;
  if (limit > 128 << 20) GTEST_SKIP() << "it would take too much memory";
  constexpr std::int64_t depth = 4096;
  const BlockFormat format{.bits = 8, .block = depth, .scale_type = DType::f32};
  const std::int64_t columns = limit / format.super_bytes() + 5;
  // A column's scale is its position, and its codes are all 1.
  const auto load = [&](void* bytes) {
    const std::vector<std::int8_t> ones(depth, 1);
    for (std::int64_t column = 0; column < columns; ++column) {
      write_block(format, {static_cast<float>(column), 0}, ones.data(),
                  static_cast<std::byte*>(bytes) + column * format.super_bytes());
    }
  };
  const BlockMatrix matrix(deferred_constant({columns, format.super_bytes()}, DType::u8, load),
                           format, depth);
  const auto y =
      matrix.multiply(Array(std::vector<float>(depth, 1), {depth}), false).to_vector<float>();
  for (std::int64_t column = 0; column < columns; ++column) ASSERT_EQ(y[column], column * depth);
}

TEST(BlockMatrix, RefusesBytesOfAnotherDepth) {
  expect_error([] { BlockMatrix(zeros({4, 35}, DType::u8), {}, 64); }, {"[4, 35]", "64"});
}

}  // namespace
}  // namespace shoal::test
