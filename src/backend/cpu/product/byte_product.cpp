// Matmul and convolution of 8-bit integers, exact in i32. The dot products take A unsigned and B
// signed, so an operand of the other type is shifted by 128, along with its zero point. Then
//
//   sum (a - a_zero) (b - b_zero) = sum a b - a_zero sum b - b_zero sum (a - a_zero),
//
// where the last term is usually 0. An image that needs padding is copied into its zero point, so
// that each tap of a row is a fixed distance from the row's start.

#include <algorithm>
#include <cstring>

#include "backend/cpu/product/byte_panels.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

using Axis = work::Product::Axis;
using WeightAxis = work::Product::WeightAxis;

enum Input : std::uint8_t { a_input, b_input, a_zero_input, b_zero_input, bias_input };

/// How far along the input a sweep reaches, from its first tap.
std::int64_t reach_of(const Sweep& sweep) {
  return sweep.input_at(sweep.count - 1, sweep.taps - 1) - sweep.input_first + 1;
}

class ByteProduct {
 public:
  ByteProduct(const work::Product& work, const Launch& launch)
      : pass_(work.passes.front()),
        operands_(launch.inputs),
        a_(launch.inputs[a_input].layout),
        program_(launch),
        depth_(a_.shape[Axis::depth]),
        tap_bytes_(round_up(depth_, 4)),
        columns_(operands_[b_input].layout.shape[WeightAxis::column]),
        as_floats_(
            std::ranges::find(launch.expression.steps, Op::product, &Expression::Step::op)->dtype ==
            DType::f32),
        in_place_(a_.dtype == DType::u8 && depth_ == tap_bytes_ && a_.strides[Axis::depth] == 1 &&
                  stays_inside(pass_.y, Axis::y) && stays_inside(pass_.x, Axis::x)),
        image_(in_place_ ? a_
                         : Layout::dense(DType::u8, {1, 1, a_.shape[Axis::image], reach_of(pass_.y),
                                                     reach_of(pass_.x), tap_bytes_})) {
    // Taps that follow each other in memory are one long tap.
    const std::int64_t x_step = pass_.x.input_tap_step * image_.strides[Axis::x];
    const std::int64_t joined = x_step == tap_bytes_ ? pass_.x.taps : 1;
    quads_ = joined * tap_bytes_ / 4;
    for (std::int64_t y = 0; y < pass_.y.taps; ++y) {
      for (std::int64_t x = 0; x < pass_.x.taps; x += joined) {
        taps_.push_back(y * pass_.y.input_tap_step * image_.strides[Axis::y] + x * x_step);
      }
    }
  }

  void operator()(Inputs inputs, std::byte* output) const {
    const Memory packed = pack(*inputs[b_input]);
    const auto& panels = *static_cast<const BytePanels*>(packed.get());
    const std::size_t width = panels.sums().size();
    const std::int32_t a_zero =
        by_column<std::int32_t>(inputs, a_zero_input, 1)[0] + (a_.dtype == DType::i8 ? 128 : 0);
    const std::vector<float> bias = by_column<float>(inputs, bias_input, as_floats_ ? width : 0);
    std::vector<std::int32_t> b_zeros = by_column<std::int32_t>(inputs, b_zero_input, columns_);
    if (operands_[b_input].layout.dtype == DType::u8) {
      for (std::int32_t& zero : b_zeros) zero -= 128;
    }
    const bool is_symmetric = std::ranges::count(b_zeros, 0) == columns_;
    std::vector<std::int32_t> start = panels.sums();
    for (std::int32_t& sum : start) sum *= -a_zero;

    const auto* const a = first_element<std::uint8_t>(inputs[a_input], a_);
    const Memory copy = in_place_ ? nullptr : padded_copy(a, a_zero);
    const auto* const image = in_place_ ? a : static_cast<const std::uint8_t*>(copy.get());
    const auto sum = [&](Range rows, Range columns, void* sums, std::int64_t stride) {
      const std::uint8_t* const* const table = locate_rows(image, rows);
      panels.multiply(
          {table, rows.count, taps_.data(), std::ssize(taps_), quads_, nullptr, nullptr,
           start.data(), sums, stride, as_floats_ && is_symmetric ? bias.data() : nullptr},
          columns);
      for (std::int64_t row = 0; !is_symmetric && row < rows.count; ++row) {
        byte_kernels().subtract_zeros(static_cast<std::int32_t*>(sums) + row * stride,
                                      columns.count, centred_sum(table[row], a_zero),
                                      &b_zeros[columns.first],
                                      as_floats_ ? &bias[columns.first] : nullptr);
      }
    };
    run_quantized(panels.sizes(a_.shape[Axis::image] * pass_.y.count * pass_.x.count),
                  Program::Bound(program_, inputs, output), sum);
  }

 private:
  [[nodiscard]] bool stays_inside(const Sweep& sweep, Axis axis) const {
    return sweep.input_first == 0 && reach_of(sweep) <= a_.shape[axis];
  }

  /// `count` figures from an input that has one for all columns or for each.
  template <class T>
  [[nodiscard]] std::vector<T> by_column(Inputs inputs, Input input, std::size_t count) const {
    const Layout& layout = operands_[input].layout;
    const T* const first = first_element<T>(inputs[input], layout);
    const std::int64_t step = layout.size() > 1 ? layout.strides[0] : 0;
    std::vector<T> figures(count, *first);
    for (std::int64_t at = 0;
         step != 0 && at < std::min<std::int64_t>(std::ssize(figures), columns_); ++at) {
      figures[at] = first[at * step];
    }
    return figures;
  }

  Memory pack(Storage& storage) const {
    const Operand& b = operands_[b_input];
    const auto make = [&](Storage& source) -> Memory {
      const Dims& strides = b.layout.strides;
      const auto* const first = first_element<std::uint8_t>(&source, b.layout);
      const int flip = b.layout.dtype == DType::u8 ? 128 : 0;
      const auto read = [&](std::int64_t column, std::int8_t* codes) {
        const std::int64_t step = strides[WeightAxis::weight_depth];
        for (std::int64_t tap = 0; tap < pass_.y.taps * pass_.x.taps; ++tap, codes += tap_bytes_) {
          const std::uint8_t* const from = first + column * strides[WeightAxis::column] +
                                           tap / pass_.x.taps * strides[WeightAxis::kernel_y] +
                                           tap % pass_.x.taps * strides[WeightAxis::kernel_x];
          for (std::int64_t k = 0, depth = depth_; k < depth; ++k) {
            codes[k] = static_cast<std::int8_t>(from[k * step] ^ flip);
          }
        }
      };
      return std::make_shared<BytePanels>(pass_.y.taps * pass_.x.taps * tap_bytes_, columns_, read);
    };
    return b.constant ? in_format(storage, {"byte panels", nullptr, b.layout}, make)
                      : make(storage);
  }

  /// A as `image_`: unsigned, and with `zero` in its padding and its spare depth.
  [[nodiscard]] Memory padded_copy(const std::uint8_t* a, std::int32_t zero) const {
    const Memory memory = allocate_pooled(image_.bytes());
    const std::int64_t height = image_.shape[Axis::y];
    const std::int64_t width = image_.shape[Axis::x];
    const auto copy_pixels = [&](std::int64_t from, std::int64_t to) {
      while (from < to) {
        const std::int64_t line = from / width;
        const std::int64_t count = std::min(to, (line + 1) * width) - from;
        const std::int64_t y = line % height + pass_.y.input_first;
        const std::int64_t x = from % width + pass_.x.input_first;
        const std::int64_t first = std::max<std::int64_t>(x, 0);
        const bool is_inside = y >= 0 && y < a_.shape[Axis::y];
        const std::int64_t inside = is_inside ? std::min(x + count, a_.shape[Axis::x]) - first : 0;
        auto* const target = static_cast<std::uint8_t*>(memory.get()) + from * tap_bytes_;
        if (inside != count || depth_ != tap_bytes_) std::memset(target, zero, count * tap_bytes_);
        if (inside > 0) {
          copy_unsigned(a + line / height * a_.strides[Axis::image] + y * a_.strides[Axis::y] +
                            first * a_.strides[Axis::x],
                        inside, target + (first - x) * tap_bytes_);
        }
        from += count;
      }
    };
    parallel_ranges(image_.size() / tap_bytes_, ceil_div(4 * task_elements, tap_bytes_),
                    copy_pixels);
    return memory;
  }

  void copy_unsigned(const std::uint8_t* source, std::int64_t pixels, std::uint8_t* target) const {
    const std::uint8_t flip = a_.dtype == DType::i8 ? 128 : 0;
    const std::int64_t x_step = a_.strides[Axis::x];
    const std::int64_t depth_step = a_.strides[Axis::depth];
    if (depth_step == 1 && x_step == tap_bytes_ && depth_ == tap_bytes_) {
      byte_kernels().copy_flipped(source, pixels * depth_, flip, target);
      return;
    }
    for (std::int64_t k = 0, target_step = tap_bytes_; k < depth_; ++k) {
#pragma GCC unroll 4
      for (std::int64_t x = 0; x < pixels; ++x) {
        target[x * target_step + k] = source[x * x_step + k * depth_step] ^ flip;
      }
    }
  }

  [[nodiscard]] const std::uint8_t* const* locate_rows(const std::uint8_t* image,
                                                       Range rows) const {
    const auto** const table = scratch<ByteProduct, const std::uint8_t*>(rows.count);
    const std::int64_t x_step = pass_.x.input_step * image_.strides[Axis::x];
    for (std::int64_t row = 0; row < rows.count;) {
      const std::int64_t line = (rows.first + row) / pass_.x.count;
      const std::uint8_t* const start =
          image + line / pass_.y.count * image_.strides[Axis::image] +
          line % pass_.y.count * pass_.y.input_step * image_.strides[Axis::y];
      for (std::int64_t x = (rows.first + row) % pass_.x.count;
           x < pass_.x.count && row < rows.count; ++x) {
        table[row++] = start + x * x_step;
      }
    }
    return table;
  }

  [[nodiscard]] std::int32_t centred_sum(const std::uint8_t* row, std::int32_t zero) const {
    std::int32_t sum = 0;
    for (const std::int64_t tap : taps_) {
      sum +=
          byte_kernels().sum(row + tap, 4 * quads_) - static_cast<std::int32_t>(4 * quads_) * zero;
    }
    return sum;
  }

  Pass pass_;
  std::vector<Operand> operands_;
  Layout a_;
  Program program_;
  std::int64_t depth_;
  std::int64_t tap_bytes_;
  std::int64_t columns_;
  bool as_floats_;
  bool in_place_;
  /// What the tiles read: A itself, or its padded copy.
  Layout image_;
  std::vector<std::int64_t> taps_;
  std::int64_t quads_ = 0;
};

}  // namespace

Routine prepare_byte_product(const work::Product& work, const Launch& launch) {
  return ByteProduct(work, launch);
}

}  // namespace shoal::cpu
