#pragma once

// The inner loops that are compiled for several instruction sets and chosen at run time. Only the
// simd_* files include Highway.

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/elementwise.h"

namespace shoal::cpu {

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
  add_multiply,     ///< (a + b) * c
  add_maximum,      ///< maximum(a + b, c)
  maximum_minimum,  ///< minimum(maximum(a, b), c)
  multiply_divide,  ///< a * b / c
};

/// The f32 form of `op`, or null if it has none.
Function vector_function(Op op);
Function vector_function(Pair pair);

/// Rows of A times one packed panel of B, summed over taps and depth.
template <class T>
struct TileArguments {
  /// Row `r` of tap `t` starts at `a[t * a_tap_step + r] + a_offset`.
  const T* const* a;
  std::int64_t a_tap_step;
  std::int64_t a_offset;
  std::int64_t a_depth_stride;
  /// Tap `t` is `depth` rows of the panel's width, from `b + b_taps[t]`.
  const T* b;
  const std::int64_t* b_taps;
  std::int64_t taps;
  std::int64_t depth;
  T* sums;
  std::int64_t sums_stride;
  bool accumulate;
};

template <class T>
struct TileKernel {
  int rows;
  int columns;
  void (*full)(const TileArguments<T>&);
  void (*one_row)(const TileArguments<T>&);
};

/// A run of output pixels whose windows are cut alike by the image's border. Channels are dense.
template <class T>
struct WindowRun {
  const T* input;
  std::int64_t pixels;
  std::int64_t pixel_step;
  std::int64_t taps_y;
  std::int64_t taps_x;
  std::int64_t input_step_y;
  std::int64_t input_step_x;
  const T* weights;
  std::int64_t weight_step_y;
  std::int64_t weight_step_x;
  std::int64_t channels;
  T* output;
};

template <class T>
struct ProductKernels {
  /// The fastest first.
  std::vector<TileKernel<T>> tiles;
  T (*dot)(const T* a, const T* b, std::int64_t count);
  /// Adds `a[k * a_stride]` times row `k` of B to `sums`, for each `k` below `depth`.
  void (*add_rows)(const T* a, std::int64_t a_stride, const T* b, std::int64_t b_stride,
                   std::int64_t depth, std::int64_t columns, T* sums);
  void (*depthwise)(const WindowRun<T>&);
  void (*max_pool)(const WindowRun<T>&);
  void (*average_pool)(const WindowRun<T>&);
};

template <class T>
const ProductKernels<T>& product_kernels();
template <>
const ProductKernels<float>& product_kernels();
template <>
const ProductKernels<double>& product_kernels();

struct RowKernels {
  void (*softmax)(const float* input, std::int64_t count, float* output);
  void (*layer_norm)(const float* input, const float* weight, const float* bias, float epsilon,
                     std::int64_t count, float* output);
};

RowKernels row_kernels();

}  // namespace shoal::cpu
