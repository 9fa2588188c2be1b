// A 1-D convolution by overlap and save. The input is cut into tiles of about twice the kernel's
// width. In their spectra, the convolution is a complex matmul for each frequency, and so three
// real ones: the planes. That takes 2.5 products for each output in place of 11 taps, and 1.8
// for 3.
//
// With dilation, a tile takes every so-manyth row, and a group of tiles covers a run of the output.
// A tile that spectral_guard.h does not pass is computed in the direct form, a tap at a time.

#include <shoal/device.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "backend/cpu/product/panels.h"
#include "backend/cpu/product/spectral_guard.h"
#include "backend/cpu/program.h"
#include "backend/cpu/simd/spectral.h"
#include "base/convert.h"
#include "runtime/halves.h"
#include "runtime/parallel.h"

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
        tile_rows_(length_ - sweep_.taps + 1),
        group_rows_(tile_rows_ * dilation_),
        image_groups_(ceil_div(sweep_.count, group_rows_)),
        panels_(depth_, columns_),
        kernels_(spectral_kernels(length_)),
        padding_(depth_) {}

  void operator()(Inputs inputs, std::byte* output) const {
    const Memory weights = transformed_weights(*inputs[1]);
    const Run run{first_element<float>(inputs[0], a_), filter_at(weights.get()),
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
  /// The weights as they are kept, in this order.
  struct Filter {
    float* mean_weights;   ///< [depth]; see `weigh_channels`
    float* least_weights;  ///< [depth]
    Weight* planes;        ///< [plane, panels]
    Weight* taps;          ///< [tap, panels]
  };

  struct Run {
    const float* input;
    Filter filter;
    Program::Bound expression;
  };

  /// A tile's input, and its place among those of its block that take the same form.
  struct Tile {
    std::array<const float*, longest_tile> rows;
    bool is_spectral;
    std::int64_t place;
  };

  /// A block's results, in rows of the panels' width.
  struct Sums {
    float* planes;  ///< [plane, spectral tile]
    std::int64_t plane_stride;
    float* direct;  ///< [direct tile, row]
  };

  static constexpr std::int64_t part_rows = 4 * Panels::row_unit;

  [[nodiscard]] Filter filter_at(void* memory) const {
    auto* const channels = static_cast<float*>(memory);
    auto* const planes = reinterpret_cast<Weight*>(channels + 2 * depth_);
    return {channels, channels + depth_, planes, planes + planes_ * panels_.size()};
  }

  static void store(std::span<const float> values, Weight* target) {
    if constexpr (std::is_same_v<Weight, Half>) {
      round_to_f16(values, target);
    } else {
      std::ranges::copy(values, target);
    }
  }

  /// As [tap, depth, column].
  std::vector<float> dense_taps(const Weight* source) const {
    std::vector<float> taps(sweep_.taps * depth_ * columns_);
    parallel_for(sweep_.taps, [&](std::int64_t tap) {
      for (std::int64_t k = 0; k < depth_; ++k) {
        const Weight* const row = source + tap * b_.strides[WeightAxis::kernel_x] +
                                  k * b_.strides[WeightAxis::weight_depth];
        for (std::int64_t column = 0; column < columns_; ++column) {
          taps[(tap * depth_ + k) * columns_ + column] =
              convert<float>(row[column * b_.strides[WeightAxis::column]]);
        }
      }
    });
    return taps;
  }

  void weigh(const std::vector<float>& taps, const Filter& filter) const {
    // Below this, neither a plane nor its product with a level tile can overflow.
    constexpr float limit = std::is_same_v<Weight, Half> ? 16384 : 1e12F;
    std::vector<float> largest(depth_ * columns_);
    for (std::size_t first = 0; first < taps.size(); first += largest.size()) {
      for (std::size_t at = 0; at < largest.size(); ++at) {
        const float size = std::abs(taps[first + at]);
        largest[at] = std::isnan(size) ? size : std::max(largest[at], size);
      }
    }
    const auto depth = static_cast<std::size_t>(depth_);
    weigh_channels(largest, limit, {filter.mean_weights, depth}, {filter.least_weights, depth});
  }

  Memory transformed_weights(Storage& storage) const {
    const std::int64_t size = panels_.size();
    const std::size_t bytes =
        2 * depth_ * sizeof(float) + (planes_ + sweep_.taps) * size * sizeof(Weight);
    return packed_weights("spectra", storage, {b_, true}, bytes, [&](Storage& given, void* packed) {
      const Filter filter = filter_at(packed);
      const std::vector<float> dense = dense_taps(first_element<Weight>(&given, b_));
      weigh(dense, filter);
      std::vector<float> taps(sweep_.taps * size);
      for (std::int64_t tap = 0; tap < sweep_.taps; ++tap) {
        panels_.pack({&dense[tap * depth_ * columns_], depth_, columns_, columns_},
                     &taps[tap * size]);
      }
      store(taps, filter.taps);
      parallel_for(planes_, [&](std::int64_t plane) {
        std::array<float, longest_tile> factors{};
        for (std::int64_t tap = 0; tap < sweep_.taps; ++tap) {
          factors[tap] = static_cast<float>(tap_factor(length_, plane, tap));
        }
        std::vector<float> sums(size);
        product_kernels<float>().add_rows(factors.data(), 1, taps.data(), size, sweep_.taps, size,
                                          sums.data());
        store(sums, filter.planes + plane * size);
      });
    });
  }

  /// Its steps run in parallel only if the block is the only one.
  void run_block(const Run& run, std::int64_t first_group, std::int64_t end_group) const {
    const std::int64_t groups = end_group - first_group;
    const std::int64_t count = groups * dilation_;
    if (groups == 0) return;
    Tile* const tiles = scratch<Tile, Tile>(count);
    parallel_ranges(count, 1, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t at = from; at < to; ++at) {
        Tile& tile = tiles[at];
        tile.rows = rows_of(run, first_group + at / dilation_, at % dilation_);
        tile.is_spectral = is_level(kernels_.measure(
            tile.rows.data(), depth_, run.filter.mean_weights, run.filter.least_weights));
      }
    });
    std::int64_t spectral = 0;
    std::int64_t direct = 0;
    for (Tile& tile : std::span(tiles, count))
      tile.place = tile.is_spectral ? spectral++ : direct++;

    // The odd cache line keeps planes from sharing their low address bits.
    const std::int64_t width = panels_.width();
    const std::int64_t plane_stride = round_up(spectral, Panels::row_unit) * width + 16;
    float* const memory = scratch<Sums, float>(
        planes_ * plane_stride + round_up(direct * tile_rows_, Panels::row_unit) * width);
    const Sums sums{memory, plane_stride, memory + planes_ * plane_stride};
    if (spectral > 0) sum_spectra(run, std::span(tiles, count), spectral, sums);
    if (direct > 0) sum_taps(run, std::span(tiles, count), direct, sums.direct);
    parallel_ranges(groups, 1, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t group = from; group < to; ++group) {
        finish(run, first_group + group, tiles + group * dilation_, sums);
      }
    });
  }

  /// For the `count` spectral ones among `tiles`.
  void sum_spectra(const Run& run, std::span<const Tile> tiles, std::int64_t count,
                   const Sums& sums) const {
    const std::int64_t stride = count * depth_ + 16;
    float* const spectra = scratch<SpectralConv, float>(planes_ * stride);
    parallel_ranges(std::ssize(tiles), 1, [&](std::int64_t from, std::int64_t to) {
      for (const Tile& tile : tiles.subspan(from, to - from)) {
        if (!tile.is_spectral) continue;
        kernels_.analyse(tile.rows.data(), depth_, spectra + tile.place * depth_, stride);
      }
    });
    const std::int64_t parts = ceil_div(count, part_rows);
    parallel_for(planes_ * parts, [&](std::int64_t task) {
      const std::int64_t plane = task / parts;
      const std::int64_t first = task % parts * part_rows;
      panels_.multiply({spectra + plane * stride + first * depth_,
                        std::min(part_rows, count - first), depth_, depth_},
                       run.filter.planes + plane * panels_.size(),
                       sums.planes + plane * sums.plane_stride + first * panels_.width());
    });
  }

  /// For the `count` others.
  void sum_taps(const Run& run, std::span<const Tile> tiles, std::int64_t count,
                float* sums) const {
    // For each row of the output, its taps' rows of the input.
    std::vector<const float* const*> windows;
    windows.reserve(count * tile_rows_);
    for (const Tile& tile : tiles) {
      for (std::int64_t row = 0; !tile.is_spectral && row < tile_rows_; ++row) {
        windows.push_back(&tile.rows[row]);
      }
    }
    parallel_for(ceil_div(std::ssize(windows), part_rows), [&](std::int64_t part) {
      const std::int64_t first = part * part_rows;
      const std::int64_t rows = std::min(part_rows, std::ssize(windows) - first);
      std::array<const float*, part_rows> table{};
      for (std::int64_t tap = 0; tap < sweep_.taps; ++tap) {
        for (std::int64_t row = 0; row < part_rows; ++row) {
          table[row] = windows[first + std::min(row, rows - 1)][tap];
        }
        panels_.multiply_rows(table.data(), rows, run.filter.taps + tap * panels_.size(),
                              sums + first * panels_.width(), tap > 0);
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

  void finish(const Run& run, std::int64_t group, const Tile* tiles, const Sums& sums) const {
    float* const rows = scratch<Run, float>(group_rows_ * columns_);
    const std::int64_t width = panels_.width();
    for (std::int64_t phase = 0; phase < dilation_; ++phase) {
      const std::int64_t place = tiles[phase].place;
      float* const first = rows + phase * columns_;
      if (tiles[phase].is_spectral) {
        kernels_.synthesise(sums.planes + place * width, sums.plane_stride, columns_, first,
                            dilation_ * columns_, tile_rows_);
      } else {
        const Matrix direct{sums.direct + place * tile_rows_ * width, tile_rows_, columns_, width};
        direct.copy_to(first, dilation_ * columns_);
      }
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
  /// Of the output, for each tile and each group of tiles.
  std::int64_t tile_rows_;
  std::int64_t group_rows_;
  std::int64_t image_groups_;
  Panels panels_;
  SpectralKernels kernels_;
  std::vector<float> padding_;
};

}  // namespace

/// The choice ignores the length, so that a model's weights are packed one way only.
bool suits_spectral_conv(const work::Product& work, const Launch& launch) {
  // The planes and taps take four times the weights' memory, which wider layers are better without.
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
