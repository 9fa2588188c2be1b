// A convolution of a few channels, such as a picture's three. Each tap is then too short a sum to
// pay for finding its rows. In a channels-last copy that is padded along x, all the taps along x
// are one run of memory, and serve as one tap.

#include <algorithm>

#include "backend/cpu/kernels.h"
#include "backend/cpu/shares.h"
#include "runtime/storage.h"

namespace shoal::cpu {

bool suits_picture_conv(const work::Product& work, const Launch& launch) {
  constexpr std::int64_t most_channels = 4;
  constexpr std::int64_t least_taps = 5;  // with 3, the copy cost what it saved
  const Layout& a = launch.inputs[0].layout;
  const Sweep& x = work.passes.front().x;
  return a.dtype == DType::f32 && work.passes.size() == 1 && !work.grouped &&
         x.taps >= least_taps && x.input_tap_step == 1 && x.input_step <= x.taps && a.size() > 0 &&
         a.shape[work::Product::depth] <= most_channels;
}

Routine prepare_picture_conv(const work::Product& work, const Launch& launch) {
  using Axis = work::Product::Axis;
  const Layout& a = launch.inputs[0].layout;
  const Sweep& sweep = work.passes.front().x;
  const std::int64_t channels = a.shape[Axis::depth];
  const std::int64_t width = (sweep.count - 1) * sweep.input_step + sweep.taps;

  work::Product joined = work;
  joined.passes.front().x = {.count = sweep.count};
  Launch padded = launch;
  Layout& windows = padded.inputs[0].layout;
  windows =
      Layout::dense(DType::f32, {1, 1, a.shape[Axis::image], a.shape[Axis::y], width, channels});
  const std::size_t bytes = windows.bytes();
  windows.shape[Axis::x] = sweep.count;
  windows.strides[Axis::x] = sweep.input_step * channels;
  windows.shape[Axis::depth] = sweep.taps * channels;
  windows.strides[Axis::depth] = 1;

  return [=, product = prepare(joined, padded)](Inputs inputs, std::byte* output) {
    Memory memory = allocate_pooled(bytes);
    const auto* const source = first_element<float>(inputs[0], a);
    const std::int64_t first = std::clamp<std::int64_t>(-sweep.input_first, 0, width);
    const std::int64_t end = std::clamp(a.shape[Axis::x] - sweep.input_first, first, width);
    const auto copy_lines = [&](std::int64_t from, std::int64_t to) {
      const std::int64_t x_stride = a.strides[Axis::x];
      for (std::int64_t line = from; line < to; ++line) {
        float* const target = static_cast<float*>(memory.get()) + line * width * channels;
        std::fill(target, target + first * channels, 0.0F);
        std::fill(target + end * channels, target + width * channels, 0.0F);
        for (std::int64_t channel = 0; channel < channels; ++channel) {
          const std::int64_t start = line / a.shape[Axis::y] * a.strides[Axis::image] +
                                     line % a.shape[Axis::y] * a.strides[Axis::y] +
                                     channel * a.strides[Axis::depth] +
                                     sweep.input_first * x_stride;
          for (std::int64_t x = first; x < end; ++x) {
            target[x * channels + channel] = source[start + x * x_stride];
          }
        }
      }
    };
    parallel_shares(a.shape[Axis::image] * a.shape[Axis::y],
                    ceil_div(task_elements, width * channels), copy_lines);
    Storage copy(bytes, std::move(memory));
    std::vector<Storage*> replaced(inputs.begin(), inputs.end());
    replaced[0] = &copy;
    product(replaced, output);
  };
}

}  // namespace shoal::cpu
