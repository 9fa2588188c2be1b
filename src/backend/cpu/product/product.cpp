// Matmul and convolution. A task sums a block of the output in a small buffer, and hands it to the
// launch's expression while it is still in the cache. A is read in place, through a table of row
// pointers for each tap, so a convolution copies no patches. B is packed into panels.

#include <shoal/device.h>

#include <algorithm>
#include <cstdlib>

#include "backend/cpu/product/panels.h"
#include "backend/cpu/product/range.h"
#include "backend/cpu/program.h"
#include "backend/cpu/strided.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

using Axis = work::Product::Axis;
using WeightAxis = work::Product::WeightAxis;

/// A panel's share of a pass over the depth fits in the first-level cache, beside the rows of A.
constexpr std::int64_t panel_bytes = 24 << 10;
/// A multiple of every tile's rows.
constexpr std::int64_t row_unit = 24;
constexpr std::int64_t few = 4;

enum class Method : std::uint8_t {
  tiles,
  /// For a few rows, packing B would cost more than using it. These two read it in place.
  add_rows,
  dots,
};

struct Block {
  const Pass* pass;
  std::int64_t batch;
  Range rows;
  Range columns;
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
                     depth_),
        most_rows_(rows_of(work.passes.front())),
        method_(choose_method()),
        tile_(product_kernels<T>().tile_for(columns_)) {}

  void operator()(Inputs inputs, std::byte* output) const {
    const Memory packed = method_ == Method::tiles ? pack(*inputs[1]) : nullptr;
    // Padding reads zeros at the same stride as the depth, and only those need writing.
    const std::int64_t zeros_span = work_.windowed ? (depth_ - 1) * a_.strides[Axis::depth] : 0;
    const Memory zeros = allocate_pooled((std::abs(zeros_span) + 1) * sizeof(T));
    T* const padding = static_cast<T*>(zeros.get()) + std::max<std::int64_t>(-zeros_span, 0);
    for (std::int64_t k = 0; work_.windowed && k < depth_; ++k) {
      padding[k * a_.strides[Axis::depth]] = 0;
    }
    const Run run{first_element<T>(inputs[0], a_),
                  packed ? static_cast<const Weight*>(packed.get())
                         : first_element<Weight>(inputs[1], b_.layout),
                  padding, Program::Bound(program_, inputs, output)};
    run_blocks(run, divide());
  }

 private:
  static constexpr bool widens = !std::is_same_v<T, Weight>;

  struct Run {
    const T* a;
    const Weight* b;
    const T* padding;
    Program::Bound expression;
  };

  struct Division {
    std::int64_t rows;
    std::int64_t columns;
    std::int64_t depth;
  };

  [[nodiscard]] std::int64_t rows_of(const Pass& pass) const {
    return a_.shape[Axis::image] * pass.y.count * pass.x.count;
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
    for (std::int64_t tap = 0; tap * depth_ < panel_depth_; ++tap) {
      const Weight* const from = source + tap / kernel_width * strides[WeightAxis::kernel_y] +
                                 tap % kernel_width * strides[WeightAxis::kernel_x] +
                                 columns.first * strides[WeightAxis::column];
      copy_rows(reinterpret_cast<std::byte*>(panel + tap * depth_ * tile_.columns), tile_.columns,
                reinterpret_cast<const std::byte*>(from), strides[WeightAxis::weight_depth],
                strides[WeightAxis::column], depth_, columns.count, sizeof(Weight));
    }
  }

  static std::int64_t batch_offset(const Layout& layout, std::int64_t batch) {
    const std::int64_t inner = layout.shape[Axis::inner];
    return batch / inner * layout.strides[Axis::outer] +
           batch % inner * layout.strides[Axis::inner];
  }

  /// Blocks as large as the second-level cache likes, cut down until every thread has several.
  [[nodiscard]] Division divide() const {
    constexpr std::int64_t least_products = 1 << 18;
    const std::int64_t products = batches_ * most_rows_ * columns_ * panel_depth_;
    const std::int64_t wanted = std::min<std::int64_t>(thread_count() == 1 ? 1 : 6 * thread_count(),
                                                       ceil_div(products, least_products));
    // Short sums are bound by memory, and are best finished while in the first-level cache.
    const std::int64_t most_columns = method_ == Method::add_rows ? 2048 : 384;
    const std::int64_t most_rows = panel_depth_ <= 64 && columns_ > 48 ? 48 : 96;
    Division size{even_step(most_rows_, most_rows, row_unit),
                  even_step(columns_, most_columns, tile_.columns), depth_};
    const auto tasks = [&] {
      return batches_ * std::ssize(work_.passes) * ceil_div(most_rows_, size.rows) *
             ceil_div(columns_, size.columns);
    };
    while (tasks() < wanted && (size.rows > row_unit || size.columns > tile_.columns)) {
      // Rows go first: a block of whole rows is one run of the output, and is finished in place.
      if (size.columns > tile_.columns && size.rows <= 2 * row_unit) {
        size.columns = round_up(size.columns / 2, tile_.columns);
      } else {
        size.rows = round_up(size.rows / 2, row_unit);
      }
    }
    // A small output with a long inner size leaves only the depth to share out.
    constexpr std::int64_t least_depth = 1024;
    if (2 * tasks() <= wanted) {
      size.depth = round_up(ceil_div(depth_, wanted / tasks()), least_depth);
    }
    return size;
  }

  void run_blocks(const Run& run, Division size) const {
    const std::int64_t passes = std::ssize(work_.passes);
    const std::int64_t row_blocks = ceil_div(most_rows_, size.rows);
    const std::int64_t column_blocks = ceil_div(columns_, size.columns);
    const std::int64_t blocks = batches_ * row_blocks * column_blocks * passes;
    // Neighbouring blocks read the same rows of A.
    const auto block_at = [&](std::int64_t index) {
      const Pass& pass = work_.passes[index % passes];
      index /= passes;
      return Block{&pass, index / column_blocks / row_blocks,
                   nth_range(index / column_blocks % row_blocks, size.rows, rows_of(pass)),
                   nth_range(index % column_blocks, size.columns, columns_)};
    };
    const std::int64_t block_size = size.rows * size.columns;
    const std::int64_t parts = ceil_div(depth_, size.depth);

    if (parts == 1) {
      const std::int64_t together = ceil_div(blocks, 32 * thread_count());
      parallel_for(ceil_div(blocks, together), [&](std::int64_t task) {
        T* const sums = scratch<Product, T>(block_size);
        const Range range = nth_range(task, together, blocks);
        for (std::int64_t index = range.first; index < range.first + range.count; ++index) {
          const Block block = block_at(index);
          if (block.rows.count <= 0) continue;
          sum(run, block, {0, depth_}, sums);
          finish(run, block, sums);
        }
      });
      return;
    }

    const Memory memory = allocate_pooled(blocks * parts * block_size * sizeof(T));
    T* const partial = static_cast<T*>(memory.get());
    parallel_for(blocks * parts, [&](std::int64_t task) {
      const Block block = block_at(task / parts);
      if (block.rows.count <= 0) return;
      sum(run, block, nth_range(task % parts, size.depth, depth_), partial + task * block_size);
    });
    for (std::int64_t index = 0; index < blocks; ++index) {
      const Block block = block_at(index);
      T* const sums = partial + index * parts * block_size;
      for (std::int64_t at = 0; at < block.rows.count * block.columns.count; ++at) {
        for (std::int64_t part = 1; part < parts; ++part) sums[at] += sums[part * block_size + at];
      }
      if (block.rows.count > 0) finish(run, block, sums);
    }
  }

  /// Leaves the block's sums over `depth` in `sums`, dense.
  void sum(const Run& run, const Block& block, Range depth, T* sums) const {
    if (method_ == Method::tiles) {
      sum_tiles(run, block, depth, sums);
    } else if constexpr (!widens) {
      sum_in_place(run, block, depth, sums);
    }
  }

  void sum_in_place(const Run& run, const Block& block, Range depth, T* sums) const {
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

  /// Calls `visit(row in block, image, y, x, count)` for each run of the block's rows along x.
  template <class Visit>
  static void for_lines(const Block& block, Visit visit) {
    const Pass& pass = *block.pass;
    for (std::int64_t row = 0; row < block.rows.count;) {
      const std::int64_t line = (block.rows.first + row) / pass.x.count;
      const std::int64_t x = (block.rows.first + row) % pass.x.count;
      const std::int64_t count = std::min(block.rows.count - row, pass.x.count - x);
      visit(row, line / pass.y.count, line % pass.y.count, x, count);
      row += count;
    }
  }

  /// Where each tap of each row reads A, as [tap, `step` rows]. Spare rows repeat the first.
  void locate_rows(const Run& run, const Block& block, std::int64_t step, const T** table) const {
    const Pass& pass = *block.pass;
    const T* const a = run.a + batch_offset(a_, block.batch);
    const std::int64_t width = a_.shape[Axis::x];
    const std::int64_t x_stride = a_.strides[Axis::x];
    const std::int64_t x_step = pass.x.input_step;
    for_lines(block, [&](auto row, auto image, auto y, auto x, auto count) {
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
    for (std::int64_t tap = 0; tap < pass.y.taps * pass.x.taps; ++tap) {
      std::fill(table + tap * step + block.rows.count, table + (tap + 1) * step, table[tap * step]);
    }
  }

  void sum_tiles(const Run& run, const Block& block, Range depth, T* sums) const {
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
      b_taps[tap] = (y * b_.layout.shape[WeightAxis::kernel_x] + x) * depth_ * tile_.columns;
    }

    const std::int64_t fitting = panel_bytes / sizeof(T) / tile_.columns;
    const std::int64_t depth_step = ceil_div(depth.count, ceil_div(depth.count, fitting));
    const std::int64_t tap_step = fitting / depth_step;
    const Weight* const b =
        run.b + (block.batch * panels() * tile_.columns + block.columns.first) * panel_depth_;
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
        for (std::int64_t column = 0; column < width; column += tile_.columns) {
          run_tiles(tile_, tile, table + tap * rows, block.rows.count,
                    b + column * panel_depth_ + k * tile_.columns, sums + column);
        }
        tile.accumulate = true;
      }
    }
    if (width != block.columns.count) {
      copy_rows(reinterpret_cast<std::byte*>(sums + block.columns.count), block.columns.count,
                reinterpret_cast<const std::byte*>(sums + width), width, 1, block.rows.count - 1,
                block.columns.count, sizeof(T));
    }
  }

  void finish(const Run& run, const Block& block, const T* sums) const {
    const Pass& pass = *block.pass;
    const std::int64_t image_rows = work_.output_height * work_.output_width;
    const std::int64_t row_size = work_.grouped ? batches_ * columns_ : columns_;
    const std::int64_t first =
        block.batch * (work_.grouped ? 1 : a_.shape[Axis::image] * image_rows) * columns_ +
        block.columns.first;
    if (work_.passes.size() == 1) {
      run.expression.run(
          {first + block.rows.first * row_size, block.rows.count, block.columns.count, row_size},
          sums);
      return;
    }
    for_lines(block, [&](auto row, auto image, auto y, auto x, auto count) {
      const std::int64_t output_row =
          image * image_rows + (pass.y.output_first + y * pass.y.output_step) * work_.output_width +
          pass.x.output_first + x * pass.x.output_step;
      run.expression.run({first + output_row * row_size, count, block.columns.count,
                          pass.x.output_step * row_size},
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
};

}  // namespace

Routine prepare(const work::Product& work, const Launch& launch) {
  if (work.blocks) return prepare_block_product(work, launch);
  if (is_integer(launch.inputs[0].layout.dtype)) return prepare_byte_product(work, launch);
  if (work.depthwise) return prepare_depthwise(work, launch);
  if (suits_spectral_conv(work, launch)) return prepare_spectral_conv(work, launch);
  if (launch.output().dtype == DType::f64) return Product<double>(work, launch);
  if (launch.inputs[1].layout.dtype == DType::f16) return Product<float, Half>(work, launch);
  return Product<float>(work, launch);
}

}  // namespace shoal::cpu
