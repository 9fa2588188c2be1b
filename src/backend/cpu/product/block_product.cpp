// A matmul of f32 rows with weights that are quantised in blocks. There are three ways:
//
// - With one block of 8 bits to a column, each row is rounded to unsigned bytes, and its sums stay
//   in i32 over the whole depth.
// - With other blocks, each block of a row is rounded to signed bytes, as in llama.cpp.
// - Rows that may not be rounded meet the weights as f32, unpacked into the first-level cache.

#include <algorithm>
#include <numeric>

#include "backend/cpu/product/byte_panels.h"
#include "backend/cpu/product/panels.h"
#include "backend/cpu/simd/block_products.h"
#include "runtime/parallel.h"

namespace shoal::cpu {
namespace {

using Axis = work::Product::Axis;

/// So many products of two bytes add up within i32.
constexpr std::int64_t longest_exact_block = 1 << 16;

/// What the three ways share.
struct Operands {
  Operands(const work::Product& work, const Launch& launch)
      : format(work.blocks.value().format),
        a(launch.inputs[0].layout),
        b(launch.inputs[1]),
        program(launch),
        rows(a.shape[Axis::x]),
        depth(a.shape[Axis::depth]),
        blocks(round_up(depth, format.super_codes()) / format.block),
        padded_depth(blocks * format.block),
        columns(b.layout.shape[work::Product::column]) {}

  /// Calls `visit(row, values)` in parallel, with each row dense and padded to whole blocks.
  template <class Visit>
  void for_rows(Storage* storage, const Visit& visit) const {
    const Matrix all{first_element<float>(storage, a), rows, depth, a.strides[Axis::x],
                     a.strides[Axis::depth]};
    parallel_ranges(rows, ceil_div(task_elements, depth), [&](std::int64_t from, std::int64_t to) {
      std::vector<float> padded(depth == padded_depth && all.column_stride == 1 ? 0 : padded_depth);
      for (std::int64_t row = from; row < to; ++row) {
        const Matrix one = all.rows_from(row, 1);
        if (!padded.empty()) one.copy_to(padded.data(), padded_depth);
        visit(row, padded.empty() ? one.data : padded.data());
      }
    });
  }

  [[nodiscard]] BlockPanels panels() const {
    BlockFormat packed = format;
    if (!block_kernels().reads_halves) packed.scale_type = DType::f32;
    return {format, packed, depth, columns, block_kernels().columns};
  }

  /// Calls `multiply(tiles, first row, first block)` for each panel of each block of the output,
  /// and each `step` blocks of the depth, which are whole super-blocks.
  template <class Multiply>
  void run_panels(Inputs inputs, std::byte* output, std::int64_t step,
                  const Multiply& multiply) const {
    const BlockPanels layout = panels();
    const Memory packed = packed_weights(
        "block panels", *inputs[1], b, layout.bytes(), [&](Storage& given, void* target) {
          layout.pack(first_element(&given, b.layout), static_cast<std::byte*>(target));
        });
    const std::int64_t panel_bytes = layout.panel_bytes();
    const auto sum = [&](Range block_rows, Range block_columns, void* sums, std::int64_t stride) {
      for (std::int64_t first = 0; first < blocks; first += step) {
        const std::byte* const start = static_cast<const std::byte*>(packed.get()) +
                                       first / format.blocks_in_super * layout.super_bytes();
        for (std::int64_t at = 0; at < block_columns.count; at += layout.width) {
          const std::byte* const panel =
              start + (block_columns.first + at) / layout.width * panel_bytes;
          multiply(BlockTiles{layout.format, std::min(step, blocks - first), nullptr, nullptr,
                              block_rows.count, panel, static_cast<float*>(sums) + at, stride},
                   block_rows.first, first);
        }
      }
    };
    // The f32 tiles write whole units of rows.
    const std::int64_t row_unit = std::lcm(block_kernels().rows, f32_tile().rows);
    run_quantized({rows, columns, panel_bytes / layout.width, row_unit, layout.width},
                  Program::Bound(program, inputs, output), sum);
  }

  static const TileKernel<float>& f32_tile() {
    return *std::ranges::find(product_kernels<float>().tiles, block_kernels().columns,
                              &TileKernel<float>::columns);
  }

  BlockFormat format;
  Layout a;
  Operand b;
  Program program;
  std::int64_t rows;
  std::int64_t depth;
  std::int64_t blocks;
  std::int64_t padded_depth;
  std::int64_t columns;
};

class RoundedRows : Operands {
 public:
  using Operands::Operands;

  void operator()(Inputs inputs, std::byte* output) const {
    const Memory packed = in_format(*inputs[1], {"scaled byte panels", nullptr, b.layout},
                                    [&](Storage& given) { return pack(given); });
    const auto& weights = *static_cast<const Weights*>(packed.get());
    const ByteKernels& kernels = byte_kernels();
    const Memory memory = allocate_pooled(rows * padded_depth);
    std::vector<const std::uint8_t*> table(rows);
    std::vector<RoundedRow> rounded(rows);
    for_rows(inputs[0], [&](std::int64_t row, const float* values) {
      std::uint8_t* const codes = static_cast<std::uint8_t*>(memory.get()) + row * padded_depth;
      rounded[row] = kernels.round_row(values, padded_depth, codes);
      table[row] = codes;
    });

    const auto sum = [&](Range block_rows, Range block_columns, void* sums, std::int64_t stride) {
      constexpr std::int64_t only_tap = 0;
      weights.panels->multiply(
          {&table[block_rows.first], block_rows.count, &only_tap, 1, padded_depth / 4, nullptr,
           nullptr, weights.zeros.data(), sums, stride, nullptr},
          block_columns);
      const std::int64_t first = block_columns.first;
      const ColumnFigures figures{&weights.panels->sums()[first], &weights.scales[first],
                                  &weights.offsets[first]};
      for (std::int64_t row = 0; row < block_rows.count; ++row) {
        kernels.rescale(static_cast<float*>(sums) + row * stride, block_columns.count,
                        rounded[block_rows.first + row], figures);
      }
    };
    run_quantized(weights.panels->sizes(rows), Program::Bound(program, inputs, output), sum);
  }

 private:
  struct Weights {
    std::vector<float> scales;
    std::vector<float> offsets;
    std::unique_ptr<const BytePanels> panels;
    std::vector<std::int32_t> zeros;
  };

  [[nodiscard]] Memory pack(Storage& given) const {
    const auto weights = std::make_shared<Weights>();
    weights->scales.resize(columns);
    weights->offsets.resize(columns);
    const std::byte* const first = first_element(&given, b.layout);
    weights->panels = std::make_unique<BytePanels>(
        padded_depth, columns, [&](std::int64_t column, std::int8_t* codes) {
          const std::byte* const block = first + column * format.super_bytes();
          const BlockHeader header = read_scales(format, block).header;
          read_codes(format, block, codes);
          weights->scales[column] = header.scale;
          weights->offsets[column] = header.offset;
        });
    weights->zeros.resize(weights->panels->sums().size());
    return weights;
  }
};

class RoundedBlocks : Operands {
 public:
  using Operands::Operands;

  void operator()(Inputs inputs, std::byte* output) const {
    const Memory code_memory = allocate_pooled(rows * padded_depth);
    const Memory block_memory = allocate_pooled(rows * blocks * sizeof(RoundedBlock));
    auto* const codes = static_cast<std::int8_t*>(code_memory.get());
    auto* const rounded = static_cast<RoundedBlock*>(block_memory.get());
    for_rows(inputs[0], [&](std::int64_t row, const float* values) {
      block_kernels().round_blocks(format, values, blocks, codes + row * padded_depth,
                                   rounded + row * blocks);
    });
    run_panels(inputs, output, blocks, [&](BlockTiles tiles, std::int64_t first, std::int64_t) {
      tiles.rows = codes + first * padded_depth;
      tiles.rounded = rounded + first * blocks;
      block_kernels().multiply_rounded(tiles);
    });
  }
};

class ExactRows : Operands {
 public:
  using Operands::Operands;

  void operator()(Inputs inputs, std::byte* output) const {
    constexpr std::int64_t few = 4;
    const auto* values = first_element<float>(inputs[0], a);
    const bool in_place = a.is_dense() && depth == padded_depth;
    const Memory copy = in_place ? nullptr : allocate_pooled(rows * padded_depth * sizeof(float));
    if (!in_place) {
      for_rows(inputs[0], [&](std::int64_t row, const float* padded) {
        std::copy_n(padded, padded_depth, static_cast<float*>(copy.get()) + row * padded_depth);
      });
      values = static_cast<const float*>(copy.get());
    }
    constexpr std::int64_t cached_weights = 6144;
    const std::int64_t cached_blocks =
        ceil_div(cached_weights, block_kernels().columns * format.block);
    const std::int64_t step =
        rows <= few ? blocks : round_up(cached_blocks, format.blocks_in_super);
    run_panels(inputs, output, step, [&](BlockTiles tiles, std::int64_t row, std::int64_t block) {
      tiles.rows = values + row * padded_depth + block * format.block;
      if (rows <= few) {
        block_kernels().multiply_floats(tiles);
      } else {
        multiply_unpacked(tiles, block > 0);
      }
    });
  }

 private:
  void multiply_unpacked(const BlockTiles& tiles, bool accumulate) const {
    constexpr std::int64_t only_tap = 0;
    const TileKernel<float>& kernel = f32_tile();
    const std::int64_t room = round_up(tiles.row_count, kernel.rows);
    const float** const table = scratch<ExactRows, const float*>(room);
    for (std::int64_t row = 0; row < room; ++row) {
      table[row] =
          static_cast<const float*>(tiles.rows) + std::min(row, tiles.row_count - 1) * padded_depth;
    }
    const std::int64_t count = tiles.blocks * format.block;
    auto* const weights = scratch<ExactRows, float>(count * kernel.columns);
    block_kernels().unpack(tiles.format, tiles.panel, tiles.blocks, weights);
    const TileArguments<float> given{.a = nullptr,
                                     .a_tap_step = 0,
                                     .a_offset = 0,
                                     .a_depth_stride = 1,
                                     .b = nullptr,
                                     .b_taps = &only_tap,
                                     .taps = 1,
                                     .depth = count,
                                     .sums = nullptr,
                                     .sums_stride = tiles.sums_stride,
                                     .accumulate = accumulate};
    run_tiles<float>(kernel, given, table, tiles.row_count, weights, tiles.sums);
  }
};

}  // namespace

Routine prepare_block_product(const work::Product& work, const Launch& launch) {
  const auto& [format, may_round] = work.blocks.value();
  if (!may_round || format.block > longest_exact_block) return ExactRows(work, launch);
  const bool is_one_block = launch.inputs[0].layout.shape[Axis::depth] <= format.block;
  if (format.bits == 8 && is_one_block && launch.inputs[1].constant) {
    return RoundedRows(work, launch);
  }
  return RoundedBlocks(work, launch);
}

}  // namespace shoal::cpu
