#pragma once

// The inner loops that are compiled for several instruction sets and chosen at run time. Only the
// simd_* files include Highway.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "runtime/launch.h"

namespace shoal::cpu {

/// Applies SHOAL_CPU_TARGET, and so comes before any kernel is chosen.
const char* instruction_set();

/// Element `i` is `data[i & mask]`. A mask of 0 repeats a value, which must fill 64 bytes.
struct Argument {
  const void* data;
  std::size_t mask = ~std::size_t{0};
};

/// An elementwise function over `count` elements. The output may be one of the arguments.
using Function = void (*)(void* output, const Argument* arguments, std::size_t count);

/// Pairs of steps that are common enough to be worth one pass over a block instead of two.
enum class Pair : std::uint8_t {
  multiply_add,     ///< a * b + c
  add_add,          ///< a + b + c
  add_multiply,     ///< (a + b) * c
  add_maximum,      ///< maximum(a + b, c)
  maximum_minimum,  ///< minimum(maximum(a, b), c)
  multiply_divide,  ///< a * b / c
};

/// The form of `op` for f32 or f64, or null if it has none. Pairs are of f32.
Function vector_function(Op op, DType dtype = DType::f32);
Function vector_function(Pair pair);

/// Add, multiply, maximum or minimum, with an operand that has these strides in a block. That of
/// the last two is not NaN.
struct TileStep {
  Op op;
  const float* operand;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

/// What the tiles of a block of f32 do with their final sums.
struct TileFinish {
  std::span<const TileStep> steps;
  /// The block's place in the output, or null to leave the results with the sums.
  float* output;
  std::int64_t output_stride;
};

/// Rows of A times one packed panel of B, summed over taps and depth.
template <class T>
struct TileArguments {
  /// Row `r` of tap `t` starts at `a[t * a_tap_step + r] + a_offset`.
  const T* const* a;
  std::int64_t a_tap_step;
  std::int64_t a_offset;
  std::int64_t a_depth_stride;
  /// Tap `t` is `depth` rows of the panel's width, from element `b_taps[t]` of `b`.
  const void* b;
  const std::int64_t* b_taps;
  std::int64_t taps;
  std::int64_t depth;
  T* sums;
  std::int64_t sums_stride;
  bool accumulate;
  /// Each step along the depth prefetches this address, and then moves it on by so many bytes.
  const std::byte* ahead = nullptr;
  std::int64_t ahead_step = 0;
  /// If there is one, it also needs the tile's place in the block.
  const TileFinish* finish = nullptr;
  std::int64_t row = 0;
  std::int64_t column = 0;
};

template <class T>
struct TileKernel {
  int rows;
  int columns;
  /// For one row, two rows, and so on up to `rows`.
  std::array<void (*)(const TileArguments<T>&), 8> of_rows;
  /// For a panel of f16. It is null where that has no quick conversion.
  void (*one_row_of_halves)(const TileArguments<T>&);
};

template <class T>
struct ProductKernels {
  /// The fastest first.
  std::vector<TileKernel<T>> tiles;
  T (*dot)(const T* a, const T* b, std::int64_t count);
  /// Adds `a[k * a_stride]` times row `k` of B to `sums`, for each `k` below `depth`.
  void (*add_rows)(const T* a, std::int64_t a_stride, const T* b, std::int64_t b_stride,
                   std::int64_t depth, std::int64_t columns, T* sums);

  /// The tile that wastes least on padding, where the narrowest loads the most for each product.
  [[nodiscard]] const TileKernel<T>& tile_for(std::int64_t columns) const {
    return *std::ranges::min_element(tiles, {}, [&](const TileKernel<T>& tile) {
      const std::int64_t place = &tile - tiles.data();
      return round_up(columns, tile.columns) * (&tile == &tiles.back() ? 140 : 100 + 2 * place);
    });
  }
};

template <class T>
const ProductKernels<T>& product_kernels();
template <>
const ProductKernels<float>& product_kernels();
template <>
const ProductKernels<double>& product_kernels();

void widen(const Half* halves, std::int64_t count, float* values);

/// The arrays of work::AdamStep.
struct AdamArguments {
  work::AdamStep work;
  const float* weight;
  const float* gradient;
  const float* mean;
  const float* square;
  const float* rates;
  float scale;
  float* new_weight;
  float* new_mean;
  float* new_square;
};

struct RowKernels {
  void (*softmax)(const float* input, std::int64_t count, float* output);
  void (*layer_norm)(work::LayerNorm norm, const float* input, const float* weight,
                     const float* bias, std::int64_t count, float* output);
  void (*norm_gradient)(work::LayerNorm norm, const float* input, const float* weight,
                        const float* given, std::int64_t count, float* of_input, float* of_weight);
  /// Returns a row's three figures of `work::CrossEntropy`.
  std::array<float, 3> (*cross_entropy)(const float* logits, std::int64_t count,
                                        std::int64_t target, float smoothing);
  /// In place: from the gradient of a softmax's `weights` to that of its scores, times `scale`.
  void (*softmax_gradient)(const float* weights, float scale, std::int64_t count, float* slopes);
  void (*adam)(const AdamArguments& given, std::int64_t from, std::int64_t to);
  /// In place: the softmax of `scores * scale + mask`.
  void (*masked_softmax)(float* scores, float scale, const float* mask, std::int64_t count);
  /// For each column of dense rows, the mean and the sum of squares about it.
  void (*moments)(const float* input, std::int64_t rows, std::int64_t width, float* means,
                  float* squares);
  /// One step of an LSTM, from the sums of its four gates.
  void (*lstm_cell)(const float* gates, std::int64_t units, float* cell, float* hidden);
};

RowKernels row_kernels();

}  // namespace shoal::cpu
