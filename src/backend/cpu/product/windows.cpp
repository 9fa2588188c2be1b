// Depthwise convolution and pooling: each channel on its own, with vectors across channels. Groups
// of a few channels go the same way, since they would leave most of a matmul's tile empty.

#include <algorithm>

#include "backend/cpu/program.h"
#include "backend/cpu/shares.h"
#include "backend/cpu/simd/windows.h"
#include "backend/cpu/strided.h"

namespace shoal::cpu {
namespace {

struct Taps {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

/// The taps of one position that fall inside an input of `size`. They are always consecutive.
Taps inside_taps(const Sweep& sweep, std::int64_t position, std::int64_t size) {
  const auto outside = [&](std::int64_t tap) {
    const std::int64_t at = sweep.input_at(position, tap);
    return at < 0 || at >= size;
  };
  std::int64_t first = 0;
  std::int64_t end = sweep.taps;
  while (first < end && outside(first)) ++first;
  while (first < end && outside(end - 1)) --end;
  return {first, end - first};
}

/// A dense, channels-last input, and weights as [kernel y, kernel x, input in group, channel] if
/// there are any.
template <class T>
struct Windows {
  const T* input;
  std::int64_t images;
  std::int64_t height;
  std::int64_t width;
  std::int64_t channels;
  WindowKernel<T> fold;
  const T* weights = nullptr;
  std::int64_t kernel_width = 0;
  std::int64_t tap_weights = 0;

  /// Writes positions `x` to `end` of one output line, dense.
  void fold_line(const Pass& pass, std::int64_t image, std::int64_t y, std::int64_t x,
                 std::int64_t end, T* output) const {
    const Taps rows = inside_taps(pass.y, y, height);
    const std::int64_t reach = std::max<std::int64_t>((pass.x.taps - 1) * pass.x.input_tap_step, 0);
    while (x < end) {
      const Taps columns = inside_taps(pass.x, x, width);
      const std::int64_t room = width - 1 - reach - pass.x.input_at(x, 0);
      const bool whole = columns.count == pass.x.taps && columns.count > 0;
      WindowRun<T> run{input,
                       whole ? std::min(end - x, room / pass.x.input_step + 1) : 1,
                       pass.x.input_step * channels,
                       rows.count,
                       columns.count,
                       pass.y.input_tap_step * width * channels,
                       pass.x.input_tap_step * channels,
                       weights,
                       pass.y.kernel_step * kernel_width * tap_weights,
                       pass.x.kernel_step * tap_weights,
                       channels,
                       output};
      if (rows.count > 0 && columns.count > 0) {
        run.input += ((image * height + pass.y.input_at(y, rows.first)) * width +
                      pass.x.input_at(x, columns.first)) *
                     channels;
        if (weights != nullptr) {
          run.weights += (pass.y.kernel_first * kernel_width + pass.x.kernel_first) * tap_weights +
                         rows.first * run.weight_step_y + columns.first * run.weight_step_x;
        }
      }
      fold(run);
      x += run.pixels;
      output += run.pixels * channels;
    }
  }

  /// Calls `visit(image, y, x, end)` in parallel, on pieces of lines that fit in the cache.
  template <class Visit>
  void for_pieces(const Pass& pass, Visit visit) const {
    constexpr std::int64_t piece_elements = 3072;
    const std::int64_t step =
        std::min(round_up(ceil_div(piece_elements, channels), 16), pass.x.count);
    const std::int64_t pieces = ceil_div(pass.x.count, step);
    const std::int64_t grain = ceil_div(task_elements / 2, step * channels);
    parallel_shares(images * pass.y.count * pieces, grain, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t index = from; index < to; ++index) {
        const std::int64_t line = index / pieces;
        const std::int64_t x = index % pieces * step;
        visit(line / pass.y.count, line % pass.y.count, x, std::min(x + step, pass.x.count));
      }
    });
  }
};

template <class T>
Routine depthwise(const work::Product& work, const Launch& launch, WindowKernel<T> fold) {
  using Product = work::Product;
  return [work, fold, a = launch.inputs[0].layout, b = launch.inputs[1], program = Program(launch)](
             Inputs inputs, std::byte* output) {
    const Memory weights = packed_weights(
        "depthwise", *inputs[1], b, b.layout.bytes(), [&](Storage& given, void* packed) {
          gather(b.layout.permuted({Product::kernel_y, Product::kernel_x, Product::weight_depth,
                                    Product::inner, Product::column}),
                 first_element(&given, b.layout), 0, b.layout.size(),
                 static_cast<std::byte*>(packed));
        });
    const std::int64_t channels = a.shape[Product::inner] * a.shape[Product::depth];
    const Windows<T> windows{first_element<T>(inputs[0], a),
                             a.shape[Product::image],
                             a.shape[Product::y],
                             a.shape[Product::x],
                             channels,
                             fold,
                             static_cast<const T*>(weights.get()),
                             b.layout.shape[Product::kernel_x],
                             channels * a.shape[Product::depth]};
    const Program::Bound expression(program, inputs, output);
    for (const Pass& pass : work.passes) {
      windows.for_pieces(pass, [&](auto image, auto y, auto x, auto end) {
        T* const sums = scratch<Windows<T>, T>((end - x) * channels);
        const std::int64_t line =
            image * work.output_height + pass.y.output_first + y * pass.y.output_step;
        const std::int64_t pixel =
            line * work.output_width + pass.x.output_first + x * pass.x.output_step;
        const Region region{pixel * channels, end - x, channels, pass.x.output_step * channels};
        Prefetcher prefetcher(1);
        expression.add_to(prefetcher, region);
        prefetcher.step();
        windows.fold_line(pass, image, y, x, end, sums);
        expression.run(region, sums);
      });
    }
  };
}

template <class T>
auto fold_of(const work::Pool& work) {
  return work.average ? window_kernels<T>().average_pool : window_kernels<T>().max_pool;
}

template <class T>
Routine pool(const work::Pool& work, const Layout& input, WindowKernel<T> fold) {
  return [work, input, fold](Inputs inputs, std::byte* output) {
    const Shape& shape = input.shape;
    const Windows<T> windows{
        first_element<T>(inputs[0], input), shape[0], shape[1], shape[2], shape[3], fold};
    const Pass& pass = work.pass;
    windows.for_pieces(pass, [&](auto image, auto y, auto x, auto end) {
      const std::int64_t pixel = (image * pass.y.count + y) * pass.x.count + x;
      windows.fold_line(pass, image, y, x, end, reinterpret_cast<T*>(output) + pixel * shape[3]);
    });
  };
}

WindowKernel<float> kernel_for_groups(const Launch& launch) {
  const Layout& b = launch.inputs[1].layout;
  const std::int64_t size = b.shape[work::Product::weight_depth];
  if (b.dtype != DType::f32 || size != b.shape[work::Product::column]) return nullptr;
  return narrow_groups_kernel(size, b.shape[work::Product::inner] * size);
}

}  // namespace

bool suits_depthwise(const work::Product& work, const Launch& launch) {
  return work.depthwise || (work.grouped && work.windowed && kernel_for_groups(launch) != nullptr);
}

Routine prepare_depthwise(const work::Product& work, const Launch& launch) {
  if (!work.depthwise) return depthwise(work, launch, kernel_for_groups(launch));
  return launch.output().dtype == DType::f64
             ? depthwise(work, launch, window_kernels<double>().depthwise)
             : depthwise(work, launch, window_kernels<float>().depthwise);
}

Routine prepare(const work::Pool& work, const Launch& launch) {
  const Layout& input = launch.inputs[0].layout;
  if (input.dtype == DType::u8) return pool(work, input, max_pool_bytes);
  return input.dtype == DType::f64 ? pool(work, input, fold_of<double>(work))
                                   : pool(work, input, fold_of<float>(work));
}

}  // namespace shoal::cpu
