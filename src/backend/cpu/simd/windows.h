#pragma once

// The inner loops of product/windows.cpp.

#include <cstdint>

namespace shoal::cpu {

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
using WindowKernel = void (*)(const WindowRun<T>&);

template <class T>
struct WindowKernels {
  WindowKernel<T> depthwise;
  WindowKernel<T> max_pool;
  WindowKernel<T> average_pool;
};

template <class T>
WindowKernels<T> window_kernels();
template <>
WindowKernels<float> window_kernels();
template <>
WindowKernels<double> window_kernels();

void max_pool_bytes(const WindowRun<std::uint8_t>& run);

/// For a convolution whose groups have `size` channels in and out, so that a vector holds several.
/// A tap's weights are [input in group, output channel]. Null if there is no such kernel.
WindowKernel<float> narrow_groups_kernel(std::int64_t size, std::int64_t channels);

}  // namespace shoal::cpu
