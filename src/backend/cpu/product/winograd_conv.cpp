// A 3 × 3 convolution by Winograd's F(2 × 2, 3 × 3). A tile of 2 × 2 outputs is 16 products in
// place of 36, and over the channels each of those is a matmul: the planes. A task takes a block of
// tiles and of columns through both transforms, so the planes never leave the cache.
//
// Each output is made only of the pixels in its own window, so a large value spoils no others, as
// it would in larger tiles. An infinity may become NaN, so the direct form then does the launch
// again.

#include <shoal/device.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "backend/cpu/product/panels.h"
#include "backend/cpu/product/range.h"
#include "backend/cpu/program.h"
#include "backend/cpu/shares.h"
#include "backend/cpu/simd/winograd.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

using Axis = work::Product::Axis;
using WeightAxis = work::Product::WeightAxis;

class WinogradConv {
 public:
  WinogradConv(const work::Product& work, const Launch& launch, Routine direct)
      : pass_(work.passes.front()),
        a_(launch.inputs[0].layout),
        b_(launch.inputs[1]),
        program_(launch),
        direct_(std::move(direct)),
        depth_(a_.shape[Axis::depth]),
        columns_(b_.layout.shape[WeightAxis::column]),
        lines_(ceil_div(pass_.y.count, 2)),
        line_tiles_(ceil_div(pass_.x.count, 2)),
        tiles_(a_.shape[Axis::image] * lines_ * line_tiles_),
        panels_(depth_, columns_),
        kernel_(product_kernels<float>().tile_for(columns_)),
        padding_(depth_) {}

  void operator()(Inputs inputs, std::byte* output) const {
    const Memory weights = transformed_weights(*inputs[1]);
    const Run run{first_element<float>(inputs[0], a_), static_cast<const float*>(weights.get()),
                  Program::Bound(program_, inputs, output)};
    const auto [tile_step, column_step] = block_size();
    const std::int64_t tile_blocks = ceil_div(tiles_, tile_step);
    const std::int64_t column_blocks = ceil_div(columns_, column_step);
    const bool by_columns = has_more_weights();
    std::atomic<bool> is_finite = true;
    parallel_shares(tile_blocks * column_blocks, [&](std::int64_t index) {
      const Block block{
          nth_range(by_columns ? index % tile_blocks : index / column_blocks, tile_step, tiles_),
          nth_range(by_columns ? index / tile_blocks : index % column_blocks, column_step,
                    columns_)};
      if (is_finite && !finish(run, block, sum_planes(run, block))) is_finite = false;
    });
    if (!is_finite) direct_(inputs, output);
  }

 private:
  static constexpr std::int64_t planes = WinogradKernels::planes;

  struct Run {
    const float* input;
    const float* weights;  ///< [plane, panels]
    Program::Bound expression;
  };

  struct Block {
    Range tiles;
    Range columns;
  };

  /// [plane, tile, width]
  struct Planes {
    Planes(std::int64_t tiles, std::int64_t row_width, float* (*memory)(std::size_t))
        // The odd cache line keeps planes from sharing their low address bits.
        : width(row_width), stride(tiles * width + 16), data(memory(planes * stride)) {}

    std::int64_t width;
    std::int64_t stride;
    float* data;
  };

  /// Than pixels. Each thread reads its own part of the larger operand, and all of the other.
  [[nodiscard]] bool has_more_weights() const { return planes * columns_ > 4 * tiles_; }

  /// Tiles and columns, cut down until every thread has several blocks.
  [[nodiscard]] std::array<std::int64_t, 2> block_size() const {
    // Both sets of planes then fit in a second-level cache of 1 MiB.
    std::int64_t tiles = even_step(tiles_, 56, kernel_.rows);
    std::int64_t columns = even_step(columns_, 128, kernel_.columns);
    const std::int64_t wanted = thread_count() == 1 ? 1 : 4 * thread_count();
    const auto blocks = [&] { return ceil_div(tiles_, tiles) * ceil_div(columns_, columns); };
    while (blocks() < wanted) {
      // Fewer columns transform the pixels more often, and fewer tiles read the weights more often.
      const bool idles = blocks() < thread_count();
      if (columns > std::max(64, kernel_.columns)) {
        columns = round_up(columns / 2, kernel_.columns);
      } else if (idles ? tiles > 2 * kernel_.rows
                       : tiles > Panels::row_unit && !has_more_weights()) {
        tiles = round_up(tiles / 2, kernel_.rows);
      } else {
        break;
      }
    }
    return {tiles, columns};
  }

  Memory transformed_weights(Storage& storage) const {
    const std::int64_t size = panels_.size();
    const auto transform = [&](Storage& given, void* packed) {
      static constexpr std::array<std::array<float, 3>, 4> factors{
          {{1, 0, 0}, {0.5F, 0.5F, 0.5F}, {0.5F, -0.5F, 0.5F}, {0, 0, 1}}};
      constexpr std::int64_t taps = 9;
      const auto* const source = first_element<float>(&given, b_.layout);
      const Dims& strides = b_.layout.strides;
      parallel_for(panels_.width() / kernel_.columns, [&](std::int64_t panel) {
        const Range columns = nth_range(panel, kernel_.columns, columns_);
        const std::int64_t panel_size = depth_ * kernel_.columns;
        std::vector<float> dense(taps * panel_size);
        for (std::int64_t tap = 0; tap < taps; ++tap) {
          const Matrix weights{source + tap / 3 * strides[WeightAxis::kernel_y] +
                                   tap % 3 * strides[WeightAxis::kernel_x] +
                                   columns.first * strides[WeightAxis::column],
                               depth_, columns.count, strides[WeightAxis::weight_depth],
                               strides[WeightAxis::column]};
          weights.copy_to(&dense[tap * panel_size], kernel_.columns);
        }
        for (std::int64_t plane = 0; plane < planes; ++plane) {
          std::array<float, taps> shares{};
          for (std::int64_t tap = 0; tap < taps; ++tap) {
            shares[tap] = factors[plane / 4][tap / 3] * factors[plane % 4][tap % 3];
          }
          float* const target = static_cast<float*>(packed) + plane * size + panel * panel_size;
          std::fill_n(target, panel_size, 0.0F);
          product_kernels<float>().add_rows(shares.data(), 1, dense.data(), panel_size, taps,
                                            panel_size, target);
        }
      });
    };
    return packed_weights("winograd", storage, b_, planes * size * sizeof(float), transform);
  }

  [[nodiscard]] WinogradKernels::Patch patch_of(const Run& run, std::int64_t tile) const {
    const std::int64_t line = tile / line_tiles_;
    const float* const image = run.input + line / lines_ * a_.strides[Axis::image];
    const std::int64_t top = pass_.y.input_at(line % lines_ * 2, 0);
    const std::int64_t left = pass_.x.input_at(tile % line_tiles_ * 2, 0);
    const auto [height, width] = std::array{a_.shape[Axis::y], a_.shape[Axis::x]};
    WinogradKernels::Patch patch;
    auto pixel = patch.begin();
    for (std::int64_t y = top; y < top + 4; ++y) {
      for (std::int64_t x = left; x < left + 4; ++x) {
        const bool inside = y >= 0 && y < height && x >= 0 && x < width;
        *pixel++ = inside ? image + (y * width + x) * depth_ : padding_.data();
      }
    }
    return patch;
  }

  /// One of `steps` shares of what `count` tiles from `first` read, and their neighbours do not.
  void prefetch_pixels(const Run& run, std::int64_t first, std::int64_t step, std::int64_t steps,
                       std::int64_t count) const {
    const std::int64_t end = std::min(first + (step + 1) * count / steps, tiles_);
    for (std::int64_t tile = first + step * count / steps; tile < end; ++tile) {
      const WinogradKernels::Patch patch = patch_of(run, tile);
      for (const int pixel : {10, 11, 14, 15}) prefetch(patch[pixel], depth_ * sizeof(float));
    }
  }

  [[nodiscard]] Planes sum_planes(const Run& run, const Block& block) const {
    const std::int64_t count = block.tiles.count;
    constexpr std::int64_t most_depth = 128;
    const std::int64_t parts = ceil_div(depth_, most_depth);
    const Planes pixels(count, round_up(ceil_div(depth_, parts), 16), scratch<Run, float>);
    const Planes sums(count, round_up(block.columns.count, kernel_.columns),
                      scratch<Planes, float>);
    const float** const rows = scratch<Run, const float*>(count);
    for (std::int64_t row = 0; row < count; ++row) rows[row] = pixels.data + row * pixels.width;

    TileArguments<float> given = one_tap(1, sums.width);
    const std::int64_t panels = sums.width / kernel_.columns;
    // The weights of a part of the depth, for each plane's panels in turn.
    const auto weights_at = [&](std::int64_t part, std::int64_t step) {
      const std::int64_t first = part * depth_ / parts;
      const std::int64_t column = block.columns.first + step % panels * kernel_.columns;
      return std::span(
          run.weights + step / panels * panels_.size() + column * depth_ + first * kernel_.columns,
          ((part + 1) * depth_ / parts - first) * kernel_.columns);
    };
    for (std::int64_t part = 0; part < parts; ++part) {
      const std::int64_t first = part * depth_ / parts;
      given.depth = (part + 1) * depth_ / parts - first;
      given.accumulate = part > 0;
      for (std::int64_t row = 0; row < count; ++row) {
        transforms_.to_planes(patch_of(run, block.tiles.first + row), first, given.depth,
                              pixels.data + row * pixels.width, pixels.stride);
      }
      for (std::int64_t step = 0; step < planes * panels; ++step) {
        const auto next = step + 1 < planes * panels ? weights_at(part, step + 1)
                                                     : weights_at((part + 1) % parts, 0);
        if (part + 1 == parts) {
          prefetch_pixels(run, block.tiles.first + count, step, planes * panels, count);
        }
        given.a_offset = step / panels * pixels.stride;
        run_tiles(kernel_, given, rows, count, weights_at(part, step).data(),
                  sums.data + step / panels * sums.stride + step % panels * kernel_.columns,
                  std::as_bytes(next));
      }
    }
    return sums;
  }

  /// Returns false, and stops, if some output is not finite.
  [[nodiscard]] bool finish(const Run& run, const Block& block, const Planes& sums) const {
    // So many tiles' pixels stay in the first-level cache.
    const std::int64_t most = std::max<std::int64_t>(768 / sums.width, 1);
    float* const upper = scratch<Block, float>(4 * most * sums.width);
    float* const lower = upper + 2 * most * sums.width;
    for (std::int64_t done = 0; done < block.tiles.count;) {
      const std::int64_t line = (block.tiles.first + done) / line_tiles_;
      const std::int64_t x = (block.tiles.first + done) % line_tiles_ * 2;
      const std::int64_t count = std::min({most, block.tiles.count - done, line_tiles_ - x / 2});
      if (!transforms_.to_pixels(sums.data + done * sums.width, sums.stride, count, sums.width,
                                 upper, lower)) {
        return false;
      }
      const std::int64_t pixels = std::min(2 * count, pass_.x.count - x);
      const std::int64_t top = line % lines_ * 2;
      for (std::int64_t y = top; y < std::min(top + 2, pass_.y.count); ++y) {
        float* const values = y == top ? upper : lower;
        close_up(values, pixels, sums.width, block.columns.count);
        const std::int64_t first = (line / lines_ * pass_.y.count + y) * pass_.x.count + x;
        run.expression.run(
            {first * columns_ + block.columns.first, pixels, block.columns.count, columns_},
            values);
      }
      done += count;
    }
    return true;
  }

  Pass pass_;
  Layout a_;
  Operand b_;
  Program program_;
  Routine direct_;
  std::int64_t depth_;
  std::int64_t columns_;
  /// Of tiles, in each image.
  std::int64_t lines_;
  std::int64_t line_tiles_;
  std::int64_t tiles_;
  Panels panels_;
  TileKernel<float> kernel_;
  WinogradKernels transforms_ = winograd_kernels();
  std::vector<float> padding_;
};

}  // namespace

/// The choice ignores the image's size, so that a model's weights are packed one way only.
bool suits_winograd_conv(const work::Product& work, const Launch& launch) {
  // The planes take 16/9 of the weights' memory. Wider layers have small images, and wait for that.
  constexpr std::int64_t most_channel_pairs = 512 * 512;
  const Layout& a = launch.inputs[0].layout;
  const Operand& b = launch.inputs[1];
  const std::int64_t depth = a.shape[Axis::depth];
  const std::int64_t columns = b.layout.shape[WeightAxis::column];
  const auto is_plain = [](const Sweep& sweep) {
    return sweep.taps == 3 && sweep.input_step == 1 && sweep.input_tap_step == 1;
  };
  return b.constant && b.layout.dtype == DType::f32 && work.passes.size() == 1 && !work.grouped &&
         is_plain(work.passes.front().y) && is_plain(work.passes.front().x) &&
         std::min(depth, columns) >= WinogradKernels::least_channels &&
         depth * columns <= most_channel_pairs;
}

Routine prepare_winograd_conv(const work::Product& work, const Launch& launch, Routine direct) {
  return WinogradConv(work, launch, std::move(direct));
}

}  // namespace shoal::cpu
