// Matmul and convolution. A task sums a block of the output a tile at a time. The tiles apply what
// they can of the launch's expression, and the rest follows while the block is still in the cache.
// A is read in place, through a table of row pointers for each tap, so a convolution copies no
// patches. B is packed into panels. Meanwhile, the memory of the next panel and the next block is
// prefetched.

#include <algorithm>
#include <cstdlib>

#include "backend/cpu/product/division.h"
#include "backend/cpu/product/panels.h"
#include "backend/cpu/product/range.h"
#include "backend/cpu/product/tile_chain.h"
#include "backend/cpu/program.h"
#include "backend/cpu/shares.h"
#include "backend/cpu/strided.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

using Axis = work::Product::Axis;
using WeightAxis = work::Product::WeightAxis;

constexpr std::int64_t few = 4;

enum class Method : std::uint8_t {
  tiles,
  /// For a few rows, packing B would cost more than using it. These two read it in place.
  add_rows,
  dots,
};

template <class T, class Weight = T>
class Product {
 public:
  Product(const work::Product& work, const Launch& launch)
      : work_(work),
        a_(launch.inputs[0].layout),
        b_(launch.inputs[1]),
        program_(launch),
        batches_(a_.shape[Axis::outer] * a_.shape[Axis::inner]),
        depth_(a_.shape[Axis::depth]),
        columns_(b_.layout.shape[WeightAxis::column]),
        panel_depth_(b_.layout.shape[WeightAxis::kernel_y] * b_.layout.shape[WeightAxis::kernel_x] *
                     tap_depth()),
        most_rows_(a_.shape[Axis::image] * work.passes.front().y.count *
                   work.passes.front().x.count),
        method_(choose_method()),
        tile_(product_kernels<T>().tile_for(columns_)) {
    if (std::is_same_v<T, float> && launch.output().dtype == DType::f32 &&
        method_ == Method::tiles && work.passes.size() == 1) {
      chain_ = std::make_shared<TileChain>(launch, row_size());
    }
  }

  void operator()(Inputs inputs, std::byte* output) const {
    const Memory packed = method_ == Method::tiles ? pack(*inputs[1]) : nullptr;
    // Padding reads zeros at the same stride as the depth, and only those need writing.
    const std::int64_t zeros_span = work_.windowed ? (depth_ - 1) * a_.strides[Axis::depth] : 0;
    const Memory zeros = allocate_pooled((std::abs(zeros_span) + 1) * sizeof(T));
    T* const padding = static_cast<T*>(zeros.get()) + std::max<std::int64_t>(-zeros_span, 0);
    for (std::int64_t k = 0; work_.windowed && k < depth_; ++k) {
      padding[k * a_.strides[Axis::depth]] = 0;
    }
    Run run{inputs,
            output,
            first_element<T>(inputs[0], a_),
            packed ? static_cast<const Weight*>(packed.get())
                   : first_element<Weight>(inputs[1], b_.layout),
            padding,
            Program::Bound(program_, inputs, output)};
    if (chain_ && chain_->rest()) run.rest.emplace(*chain_->rest(), inputs, output);
    run_blocks(run);
  }

 private:
  static constexpr bool widens = !std::is_same_v<T, Weight>;

  struct Run {
    Inputs inputs;
    std::byte* output;
    const T* a;
    const Weight* b;
    const T* padding;
    Program::Bound expression;
    /// What the chain leaves of it.
    std::optional<Program::Bound> rest = {};
  };

  /// A's depth may span several of B's taps along x; see picture_conv.cpp.
  [[nodiscard]] std::int64_t tap_depth() const { return b_.layout.shape[WeightAxis::weight_depth]; }

  [[nodiscard]] std::int64_t row_size() const {
    return work_.grouped ? batches_ * columns_ : columns_;
  }

  [[nodiscard]] Method choose_method() const {
    if (work_.windowed || widens) return Method::tiles;
    const Dims& strides = b_.layout.strides;
    const bool few_rows = most_rows_ <= few && !b_.constant;
    if (a_.strides[Axis::depth] == 1 && strides[WeightAxis::weight_depth] == 1 &&
        (few_rows || columns_ <= few) && depth_ >= 32) {
      return Method::dots;
    }
    return few_rows && strides[WeightAxis::column] == 1 ? Method::add_rows : Method::tiles;
  }

  [[nodiscard]] std::int64_t panels() const { return ceil_div(columns_, tile_.columns); }

  /// B as [batch, panel, kernel y, kernel x, depth, tile columns], padded with zeros.
  Memory pack(Storage& storage) const {
    const std::int64_t panel_size = panel_depth_ * tile_.columns;
    const std::size_t bytes = batches_ * panels() * panel_size * sizeof(Weight);
    return packed_weights("panels", storage, b_, bytes, [&](Storage& given, void* packed) {
      const auto* const source = first_element<Weight>(&given, b_.layout);
      const auto pack_panels = [&](std::int64_t from, std::int64_t to) {
        for (std::int64_t index = from; index < to; ++index) {
          const Range columns = nth_range(index % panels(), tile_.columns, columns_);
          Weight* const panel = static_cast<Weight*>(packed) + index * panel_size;
          if (columns.count < tile_.columns) std::fill_n(panel, panel_size, Weight{});
          pack_panel(source + batch_offset(b_.layout, index / panels()), columns, panel);
        }
      };
      parallel_ranges(batches_ * panels(), ceil_div(task_elements, panel_size), pack_panels);
    });
  }

  void pack_panel(const Weight* source, Range columns, Weight* panel) const {
    const Dims& strides = b_.layout.strides;
    const std::int64_t kernel_width = b_.layout.shape[WeightAxis::kernel_x];
    for (std::int64_t tap = 0; tap * tap_depth() < panel_depth_; ++tap) {
      const Weight* const from = source + tap / kernel_width * strides[WeightAxis::kernel_y] +
                                 tap % kernel_width * strides[WeightAxis::kernel_x] +
                                 columns.first * strides[WeightAxis::column];
      copy_rows(reinterpret_cast<std::byte*>(panel + tap * tap_depth() * tile_.columns),
                tile_.columns, reinterpret_cast<const std::byte*>(from),
                strides[WeightAxis::weight_depth], strides[WeightAxis::column], tap_depth(),
                columns.count, sizeof(Weight));
    }
  }

  static std::int64_t batch_offset(const Layout& layout, std::int64_t batch) {
    const std::int64_t inner = layout.shape[Axis::inner];
    return batch / inner * layout.strides[Axis::outer] +
           batch % inner * layout.strides[Axis::inner];
  }

  void run_blocks(const Run& run) const {
    const BlockDivision division(
        work_.passes, {batches_, a_.shape[Axis::image], columns_, depth_, panel_depth_,
                       tile_.columns, method_ == Method::tiles, method_ == Method::add_rows});
    const std::int64_t blocks = division.count();
    const std::int64_t block_size = division.block_size();
    const std::int64_t parts = ceil_div(depth_, division.depth_step());

    if (parts == 1) {
      parallel_shares(blocks, 1, [&](std::int64_t from, std::int64_t to) {
        T* const sums = scratch<Product, T>(block_size);
        for (std::int64_t index = from; index < to; ++index) {
          const OutputBlock block = division.block(index);
          if (block.rows.count <= 0) continue;
          compute(run, block, division.block((index + 1) % blocks), sums);
        }
      });
      return;
    }

    const Memory memory = allocate_pooled(blocks * parts * block_size * sizeof(T));
    T* const partial = static_cast<T*>(memory.get());
    parallel_for(blocks * parts, [&](std::int64_t task) {
      const OutputBlock block = division.block(task / parts);
      if (block.rows.count <= 0) return;
      sum(run, block, block, nth_range(task % parts, division.depth_step(), depth_),
          partial + task * block_size);
    });
    for (std::int64_t index = 0; index < blocks; ++index) {
      const OutputBlock block = division.block(index);
      T* const sums = partial + index * parts * block_size;
      for (std::int64_t at = 0; at < block.rows.count * block.columns.count; ++at) {
        for (std::int64_t part = 1; part < parts; ++part) sums[at] += sums[part * block_size + at];
      }
      if (block.rows.count > 0) finish(run, block, sums);
    }
  }

  /// The block `next` is likely to follow this one.
  void compute(const Run& run, const OutputBlock& block, const OutputBlock& next, T* sums) const {
    const bool has_taps = block.pass->y.taps * block.pass->x.taps > 0;
    if (!chain_ || !has_taps || block.columns.count % tile_.columns != 0) {
      sum(run, block, next, {0, depth_}, sums);
      return finish(run, block, sums);
    }
    const Region region = region_of(block);
    TileChain::Steps steps;
    const TileFinish by_tiles{
        chain_->bind(run.inputs, region.first, steps),
        run.rest ? nullptr : reinterpret_cast<float*>(run.output) + region.first, region.step};
    sum_tiles(run, block, next, {0, depth_}, sums, &by_tiles);
    if (run.rest) run.rest->run(region, sums);
  }

  /// Leaves the block's sums over `depth` in `sums`, dense.
  void sum(const Run& run, const OutputBlock& block, const OutputBlock& next, Range depth,
           T* sums) const {
    if (method_ == Method::tiles) {
      sum_tiles(run, block, next, depth, sums, nullptr);
    } else if constexpr (!widens) {
      sum_in_place(run, block, depth, sums);
    }
  }

  void sum_in_place(const Run& run, const OutputBlock& block, Range depth, T* sums) const {
    constexpr std::int64_t depth_step = 4096;  // rounding errors grow within a step only
    const Dims& b_strides = b_.layout.strides;
    const T* const b = run.b + batch_offset(b_.layout, block.batch) +
                       block.columns.first * b_strides[WeightAxis::column];
    std::fill_n(sums, block.rows.count * block.columns.count, T{0});
    for (std::int64_t k = depth.first; k < depth.first + depth.count; k += depth_step) {
      const std::int64_t count = std::min(depth_step, depth.first + depth.count - k);
      for (std::int64_t row = 0; row < block.rows.count; ++row) {
        const T* const a = run.a + batch_offset(a_, block.batch) +
                           (block.rows.first + row) * a_.strides[Axis::x] +
                           k * a_.strides[Axis::depth];
        T* const target = sums + row * block.columns.count;
        if (method_ == Method::add_rows) {
          const std::int64_t stride = b_strides[WeightAxis::weight_depth];
          product_kernels<T>().add_rows(a, a_.strides[Axis::depth], b + k * stride, stride, count,
                                        block.columns.count, target);
          continue;
        }
        for (std::int64_t column = 0; column < block.columns.count; ++column) {
          target[column] +=
              product_kernels<T>().dot(a, b + column * b_strides[WeightAxis::column] + k, count);
        }
      }
    }
  }

  /// Where each tap of each row reads A, as [tap, `step` rows].
  void locate_rows(const Run& run, const OutputBlock& block, std::int64_t step,
                   const T** table) const {
    const Pass& pass = *block.pass;
    const T* const a = run.a + batch_offset(a_, block.batch);
    const std::int64_t width = a_.shape[Axis::x];
    const std::int64_t x_stride = a_.strides[Axis::x];
    const std::int64_t x_step = pass.x.input_step;
    block.for_lines([&](auto row, auto image, auto y, auto x, auto count) {
      for (std::int64_t tap_y = 0; tap_y < pass.y.taps; ++tap_y) {
        const std::int64_t input_y = pass.y.input_at(y, tap_y);
        const auto limit =
            static_cast<std::uint64_t>(input_y >= 0 && input_y < a_.shape[Axis::y] ? width : 0);
        const std::int64_t line = image * a_.strides[Axis::image] + input_y * a_.strides[Axis::y];
        for (std::int64_t tap_x = 0; tap_x < pass.x.taps; ++tap_x) {
          const T** const entries = table + (tap_y * pass.x.taps + tap_x) * step + row;
          std::int64_t input_x = pass.x.input_at(x, tap_x);
          for (std::int64_t at = 0; at < count; ++at, input_x += x_step) {
            const bool inside = static_cast<std::uint64_t>(input_x) < limit;
            entries[at] = inside ? a + (line + input_x * x_stride) : run.padding;
          }
        }
      }
    });
  }

  [[nodiscard]] const Weight* panels_of(const Run& run, const OutputBlock& block) const {
    return run.b + (block.batch * panels() * tile_.columns + block.columns.first) * panel_depth_;
  }

  /// For what `next` reads and writes, but for its weights, while `tiles` of `block` are summed.
  [[nodiscard]] Prefetcher prefetcher_for(const Run& run, const OutputBlock& block,
                                          const OutputBlock& next, std::int64_t tiles) const {
    // In elements. An output within the first is in a cache already, and more input would not stay.
    constexpr std::int64_t small_output = 1 << 19;
    constexpr std::int64_t most_input = 100'000;
    Prefetcher prefetcher(std::max<std::int64_t>(tiles, 1));
    if (work_.passes.size() > 1) return prefetcher;
    const Sweep& y = next.pass->y;
    if (next.rows.first != block.rows.first && batches_ == 1 && y.taps >= y.input_step &&
        a_.is_dense()) {
      // The blocks go through A at an even pace, some lines behind the last tap.
      const std::int64_t size = a_.size();
      const double each_row = static_cast<double>(size) / static_cast<double>(most_rows_);
      const std::int64_t lines = std::max<std::int64_t>(y.input_at(0, y.taps - 1), 0);
      const auto place_of = [&](std::int64_t row) {
        return std::min(
            static_cast<std::int64_t>(each_row * row) + lines * a_.shape[Axis::x] * depth_, size);
      };
      const std::int64_t first = place_of(next.rows.first);
      const std::int64_t count = place_of(next.rows.first + next.rows.count) - first;
      prefetcher.add(run.a + first, std::min(count, most_input) * sizeof(T));
    }
    if (batches_ * most_rows_ * columns_ > small_output)
      run.expression.add_to(prefetcher, region_of(next));
    return prefetcher;
  }

  void sum_tiles(const Run& run, const OutputBlock& block, const OutputBlock& next, Range depth,
                 T* sums, const TileFinish* finish) const {
    const Pass& pass = *block.pass;
    const std::int64_t taps = pass.y.taps * pass.x.taps;
    const std::int64_t rows = round_up(block.rows.count, tile_.rows);
    const std::int64_t width = round_up(block.columns.count, tile_.columns);
    if (taps == 0) std::fill_n(sums, rows * width, T{0});

    const T** const table = scratch<Product, const T*>(taps * rows);
    locate_rows(run, block, rows, table);
    auto* const b_taps = scratch<Product, std::int64_t>(taps);
    for (std::int64_t tap = 0; tap < taps; ++tap) {
      const std::int64_t y = pass.y.kernel_first + tap / pass.x.taps * pass.y.kernel_step;
      const std::int64_t x = pass.x.kernel_first + tap % pass.x.taps * pass.x.kernel_step;
      b_taps[tap] = (y * b_.layout.shape[WeightAxis::kernel_x] + x) * tap_depth() * tile_.columns;
    }

    // Shorter sums store their tiles too often, and longer ones gained nothing.
    constexpr std::int64_t fitting = 384;
    const std::int64_t depth_step = ceil_div(depth.count, ceil_div(depth.count, fitting));
    const std::int64_t tap_step = fitting / depth_step;
    const std::int64_t depth_end = depth.first + depth.count;
    const Weight* const b = panels_of(run, block);
    // The weights of one pass over the rows, or past the last pass, those of the next block.
    const auto ahead_at = [&](std::int64_t tap, std::int64_t k, std::int64_t column) {
      if (column == width) {
        column = 0;
        k += depth_step;
      }
      if (k >= depth_end) {
        k = depth.first;
        tap += tap_step;
      }
      const std::int64_t first = tap < taps ? b_taps[tap] + k * tile_.columns : 0;
      return ahead_of(
          tap < taps ? b + column * panel_depth_ + first : panels_of(run, next),
          std::min(tap_step * depth_step * tile_.columns, panel_depth_ * tile_.columns - first));
    };
    Prefetcher prefetcher =
        prefetcher_for(run, block, next,
                       ceil_div(taps, tap_step) * ceil_div(depth.count, depth_step) *
                           (width / tile_.columns) * (rows / tile_.rows));
    TileArguments<T> tile{};
    tile.a_tap_step = rows;
    tile.a_depth_stride = a_.strides[Axis::depth];
    tile.sums_stride = width;
    for (std::int64_t tap = 0; tap < taps; tap += tap_step) {
      for (std::int64_t k = depth.first; k < depth.first + depth.count; k += depth_step) {
        tile.a_offset = k * tile.a_depth_stride;
        tile.b_taps = b_taps + tap;
        tile.taps = std::min(tap_step, taps - tap);
        tile.depth = std::min(depth_step, depth.first + depth.count - k);
        if (tap + tap_step >= taps && k + depth_step >= depth_end) tile.finish = finish;
        for (std::int64_t column = 0; column < width; column += tile_.columns) {
          tile.column = column;
          run_tiles(tile_, tile, table + tap * rows, block.rows.count,
                    b + column * panel_depth_ + k * tile_.columns, sums + column,
                    ahead_at(tap, k, column + tile_.columns),
                    [&](std::int64_t /*row*/) { prefetcher.step(); });
        }
        tile.accumulate = true;
      }
    }
    close_up(sums, block.rows.count, width, block.columns.count);
  }

  /// Where the block goes in the output, if there is only one pass.
  [[nodiscard]] Region region_of(const OutputBlock& block) const {
    const std::int64_t rows = a_.shape[Axis::image] * work_.output_height * work_.output_width;
    const std::int64_t first =
        block.batch * (work_.grouped ? 1 : rows) * columns_ + block.columns.first;
    return {first + block.rows.first * row_size(), block.rows.count, block.columns.count,
            row_size()};
  }

  void finish(const Run& run, const OutputBlock& block, const T* sums) const {
    const Region region = region_of(block);
    if (work_.passes.size() == 1) return run.expression.run(region, sums);
    const Pass& pass = *block.pass;
    const std::int64_t image_rows = work_.output_height * work_.output_width;
    const std::int64_t first = region.first - block.rows.first * row_size();
    block.for_lines([&](auto row, auto image, auto y, auto x, auto count) {
      const std::int64_t output_row =
          image * image_rows + (pass.y.output_first + y * pass.y.output_step) * work_.output_width +
          pass.x.output_first + x * pass.x.output_step;
      run.expression.run({first + output_row * row_size(), count, block.columns.count,
                          pass.x.output_step * row_size()},
                         sums + row * block.columns.count);
    });
  }

  work::Product work_;
  Layout a_;
  Operand b_;
  Program program_;
  std::int64_t batches_;
  std::int64_t depth_;
  std::int64_t columns_;
  /// The depth of all the taps together.
  std::int64_t panel_depth_;
  /// The first pass has the most rows.
  std::int64_t most_rows_;
  Method method_;
  TileKernel<T> tile_;
  std::shared_ptr<const TileChain> chain_;
};

}  // namespace

Routine prepare(const work::Product& work, const Launch& launch) {
  if (work.blocks) return prepare_block_product(work, launch);
  if (is_integer(launch.inputs[0].layout.dtype)) return prepare_byte_product(work, launch);
  if (suits_depthwise(work, launch)) return prepare_depthwise(work, launch);
  if (suits_spectral_conv(work, launch)) return prepare_spectral_conv(work, launch);
  if (suits_picture_conv(work, launch)) return prepare_picture_conv(work, launch);
  if (suits_winograd_conv(work, launch)) {
    return prepare_winograd_conv(work, launch, Product<float>(work, launch));
  }
  if (launch.output().dtype == DType::f64) return Product<double>(work, launch);
  if (launch.inputs[1].layout.dtype == DType::f16) return Product<float, Half>(work, launch);
  return Product<float>(work, launch);
}

}  // namespace shoal::cpu
