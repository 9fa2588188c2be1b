// A 1-D convolution by overlap and save. The input is cut into tiles of about twice the kernel's
// width. In their spectra, the convolution is a complex matmul for each frequency, and so three
// real ones: the planes. That takes 2.5 products for each output in place of 11 taps, and 1.8
// for 3.
//
// With dilation, a tile takes every so-manyth row, and a group of tiles covers a run of the output.

#include <shoal/device.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "backend/cpu/panels.h"
#include "backend/cpu/program.h"
#include "backend/cpu/simd_spectral.h"
#include "core/convert.h"
#include "core/halves.h"
#include "core/parallel.h"

namespace shoal::cpu {
namespace {

using Axis = work::Product::Axis;
using WeightAxis = work::Product::WeightAxis;

constexpr std::int64_t longest_tile = 24;

std::int64_t tile_length(std::int64_t taps) {
  return taps <= 3 ? 8 : taps <= 5 ? 12 : taps <= 8 ? 16 : longest_tile;
}

/// What a tap adds to a plane's weights; see `planes_of`.
double tap_factor(std::int64_t length, std::int64_t plane, std::int64_t tap) {
  const std::int64_t frequency = (plane + 2) / 3;
  const double angle =
      2 * std::numbers::pi * static_cast<double>(frequency * tap) / static_cast<double>(length);
  const double share = 1 / static_cast<double>(length);
  if (frequency % (length / 2) == 0) return share * std::cos(angle);
  if (plane % 3 == 1) return 2 * share * std::cos(angle);
  return 2 * share * (std::sin(angle) + (plane % 3 == 0 ? 1 : -1) * std::cos(angle));
}

template <class Weight>
class SpectralConv {
 public:
  SpectralConv(const work::Product& work, const Launch& launch)
      : sweep_(work.passes.front().x),
        a_(launch.inputs[0].layout),
        b_(launch.inputs[1].layout),
        program_(launch),
        depth_(a_.shape[Axis::depth]),
        columns_(b_.shape[WeightAxis::column]),
        length_(tile_length(sweep_.taps)),
        planes_(planes_of(length_)),
        dilation_(sweep_.input_tap_step),
        group_rows_((length_ - sweep_.taps + 1) * dilation_),
        image_groups_(ceil_div(sweep_.count, group_rows_)),
        panels_(depth_, columns_),
        kernels_(spectral_kernels(length_)),
        padding_(depth_) {}

  void operator()(Inputs inputs, std::byte* output) const {
    const Memory weights = transformed_weights(*inputs[1]);
    const Run run{first_element<float>(inputs[0], a_), static_cast<const Weight*>(weights.get()),
                  Program::Bound(program_, inputs, output)};
    // A block reads all the weights once. With too few blocks to go round, the threads share one.
    constexpr std::int64_t block_tiles = 48;
    const std::int64_t groups = a_.shape[Axis::image] * image_groups_;
    const std::int64_t fewest =
        ceil_div(groups, std::max<std::int64_t>(block_tiles / dilation_, 1));
    const std::int64_t blocks = fewest < thread_count() ? 1 : round_up(fewest, thread_count());
    parallel_for(blocks, [&](std::int64_t block) {
      run_block(run, block * groups / blocks, (block + 1) * groups / blocks);
    });
  }

 private:
  struct Run {
    const float* input;
    const Weight* weights;
    Program::Bound expression;
  };

  /// As [tap, panels].
  std::vector<float> packed_taps(const Weight* source) const {
    std::vector<float> taps(sweep_.taps * panels_.size());
    parallel_for(sweep_.taps, [&](std::int64_t tap) {
      std::vector<float> matrix(depth_ * columns_);
      for (std::int64_t k = 0; k < depth_; ++k) {
        const Weight* const row = source + tap * b_.strides[WeightAxis::kernel_x] +
                                  k * b_.strides[WeightAxis::weight_depth];
        for (std::int64_t column = 0; column < columns_; ++column) {
          matrix[k * columns_ + column] =
              convert<float>(row[column * b_.strides[WeightAxis::column]]);
        }
      }
      panels_.pack({matrix.data(), depth_, columns_, columns_}, &taps[tap * panels_.size()]);
    });
    return taps;
  }

  /// As [plane, panels].
  Memory transformed_weights(Storage& storage) const {
    const std::int64_t size = panels_.size();
    // Under another shape, so that it is not taken for the plain packing of the same weights.
    const Operand key{b_.with_unit_axis(0), true};
    return packed_weights(storage, key, planes_ * size * sizeof(Weight), [&](void* packed) {
      const std::vector<float> taps = packed_taps(first_element<Weight>(&storage, b_));
      parallel_for(planes_, [&](std::int64_t plane) {
        std::array<float, longest_tile> factors{};
        for (std::int64_t tap = 0; tap < sweep_.taps; ++tap) {
          factors[tap] = static_cast<float>(tap_factor(length_, plane, tap));
        }
        std::vector<float> sums(size);
        product_kernels<float>().add_rows(factors.data(), 1, taps.data(), size, sweep_.taps, size,
                                          sums.data());
        Weight* const target = static_cast<Weight*>(packed) + plane * size;
        if constexpr (std::is_same_v<Weight, Half>) {
          round_to_f16(sums, target);
        } else {
          std::ranges::copy(sums, target);
        }
      });
    });
  }

  /// Its steps run in parallel only if the block is the only one.
  void run_block(const Run& run, std::int64_t first_group, std::int64_t end_group) const {
    const std::int64_t groups = end_group - first_group;
    const std::int64_t tiles = groups * dilation_;
    if (groups == 0) return;
    // The odd cache line keeps planes from sharing their low address bits.
    const std::int64_t width = panels_.width();
    const std::int64_t spectra_stride = tiles * depth_ + 16;
    const std::int64_t sums_stride = round_up(tiles, Panels::row_unit) * width + 16;
    float* const spectra = scratch<SpectralConv, float>(planes_ * (spectra_stride + sums_stride));
    float* const sums = spectra + planes_ * spectra_stride;

    parallel_ranges(tiles, 1, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t tile = from; tile < to; ++tile) {
        kernels_.analyse(rows_of(run, first_group + tile / dilation_, tile % dilation_).data(),
                         depth_, spectra + tile * depth_, spectra_stride);
      }
    });
    constexpr std::int64_t part_tiles = 4 * Panels::row_unit;
    const std::int64_t parts = ceil_div(tiles, part_tiles);
    parallel_for(planes_ * parts, [&](std::int64_t task) {
      const std::int64_t plane = task / parts;
      const std::int64_t tile = task % parts * part_tiles;
      panels_.multiply({spectra + plane * spectra_stride + tile * depth_,
                        std::min(part_tiles, tiles - tile), depth_, depth_},
                       run.weights + plane * panels_.size(),
                       sums + plane * sums_stride + tile * width);
    });
    parallel_ranges(groups, 1, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t group = from; group < to; ++group) {
        finish(run, first_group + group, sums + group * dilation_ * width, sums_stride);
      }
    });
  }

  [[nodiscard]] std::array<const float*, longest_tile> rows_of(const Run& run, std::int64_t group,
                                                               std::int64_t phase) const {
    const float* const image = run.input + group / image_groups_ * a_.strides[Axis::image];
    std::array<const float*, longest_tile> rows{};
    for (std::int64_t row = 0; row < length_; ++row) {
      const std::int64_t x = sweep_.input_at(group % image_groups_ * group_rows_ + phase, row);
      const bool inside = x >= 0 && x < a_.shape[Axis::x];
      rows[row] = inside ? image + x * a_.strides[Axis::x] : padding_.data();
    }
    return rows;
  }

  void finish(const Run& run, std::int64_t group, const float* sums, std::int64_t stride) const {
    float* const rows = scratch<Run, float>(group_rows_ * columns_);
    for (std::int64_t phase = 0; phase < dilation_; ++phase) {
      kernels_.synthesise(sums + phase * panels_.width(), stride, columns_, rows + phase * columns_,
                          dilation_ * columns_, group_rows_ / dilation_);
    }
    const std::int64_t x = group % image_groups_ * group_rows_;
    run.expression.run({(group / image_groups_ * sweep_.count + x) * columns_,
                        std::min(group_rows_, sweep_.count - x), columns_, columns_},
                       rows);
  }

  Sweep sweep_;
  Layout a_;
  Layout b_;
  Program program_;
  std::int64_t depth_;
  std::int64_t columns_;
  std::int64_t length_;
  std::int64_t planes_;
  std::int64_t dilation_;
  /// Of the output, for each group of tiles.
  std::int64_t group_rows_;
  std::int64_t image_groups_;
  Panels panels_;
  SpectralKernels kernels_;
  std::vector<float> padding_;
};

}  // namespace

/// The choice ignores the length, so that a model's weights are packed one way only.
bool suits_spectral_conv(const work::Product& work, const Launch& launch) {
  // The planes take three times the weights' memory, which wider layers are better without.
  constexpr std::int64_t most_channel_pairs = 1 << 16;
  constexpr std::int64_t least_channels = 32;
  constexpr std::int64_t most_taps = 15;
  constexpr std::int64_t most_dilation = 32;
  const Layout& a = launch.inputs[0].layout;
  const Operand& b = launch.inputs[1];
  const auto& [y, x] = work.passes.front();
  const std::int64_t depth = a.shape[Axis::depth];
  const std::int64_t columns = b.layout.shape[WeightAxis::column];
  const bool along_one_line = a.shape[Axis::y] == 1 && work.output_height == 1 &&
                              b.layout.shape[WeightAxis::kernel_y] == 1 && y.input_first == 0;
  const bool plain = work.passes.size() == 1 && !work.grouped && x.input_step == 1 &&
                     x.input_tap_step >= 1 && x.input_tap_step <= most_dilation;
  return b.constant && a.dtype == DType::f32 && along_one_line && plain && x.taps >= 3 &&
         x.taps <= most_taps && std::min(depth, columns) >= least_channels &&
         depth * columns <= most_channel_pairs && depth % SpectralKernels::channel_unit == 0 &&
         columns % SpectralKernels::channel_unit == 0;
}

Routine prepare_spectral_conv(const work::Product& work, const Launch& launch) {
  if (launch.inputs[1].layout.dtype == DType::f16) return SpectralConv<Half>(work, launch);
  return SpectralConv<float>(work, launch);
}

}  // namespace shoal::cpu
