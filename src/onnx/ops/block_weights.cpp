#include "onnx/ops/block_weights.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/shape.h"
#include "graph/evaluate.h"
#include "graph/fold.h"
#include "onnx/ops/operators.h"
#include "runtime/parallel.h"

namespace shoal::onnx {
namespace {

/// What is loaded through the result is not kept with `x`.
Tensor borrowed(const Array& x) {
  Tensor tensor = evaluated(x);
  tensor.storage = tensor.storage->alias();
  return tensor;
}

std::vector<float> floats_of(const Array& x) {
  return astype(detail::Node::constant_leaf(borrowed(x)), DType::f32).to_vector<float>();
}

/// The zero point that leaves codes of both signs.
int middle_of(const QuantizedMatrix& matrix) {
  return matrix.codes.dtype() == DType::u8 ? 1 << (matrix.bits - 1) : 0;
}

/// For each byte, the codes that it holds less `shift`.
std::vector<std::array<std::int8_t, 4>> codes_by_byte(int bits, int shift) {
  std::vector<std::array<std::int8_t, 4>> table(256);
  for (int byte = 0; byte < 256; ++byte) {
    for (int at = 0; at < 8 / bits; ++at) {
      table[byte].at(at) =
          static_cast<std::int8_t>((byte >> at * bits & ((1 << bits) - 1)) - shift);
    }
  }
  return table;
}

void write_blocks(const QuantizedMatrix& matrix, const BlockFormat& format, std::byte* target) {
  const Tensor stored = borrowed(matrix.codes);
  const std::byte* const first = stored.storage->host() + stored.layout.offset;
  const std::vector<float> scales = floats_of(matrix.scale);
  const std::vector<float> zeros = matrix.zero ? floats_of(*matrix.zero) : std::vector{0.0F};
  const bool counts_from_0 = format.code_bias() == 0;
  const int shift = middle_of(matrix) - (counts_from_0 ? 1 << (matrix.bits - 1) : 0);
  const std::int64_t blocks = ceil_div(matrix.depth, format.block);
  const int per_byte = matrix.packed ? 8 / matrix.bits : 1;
  const auto table = codes_by_byte(8 / per_byte, shift);
  parallel_ranges(matrix.codes.shape(0), 64, [&](std::int64_t from, std::int64_t to) {
    std::vector<std::int8_t> codes(blocks * format.block + sizeof table[0]);
    for (std::int64_t column = from; column < to; ++column) {
      const std::byte* byte = first + column * stored.layout.strides[0];
      const std::int64_t step = stored.layout.strides[1];
      std::int8_t* const end = &codes[matrix.depth];
      for (std::int8_t* next = codes.data(); next < end; next += per_byte, byte += step) {
        std::memcpy(next, &table[std::to_integer<int>(*byte)], sizeof table[0]);
      }
      std::fill(end, codes.data() + codes.size(), 0);
      for (std::int64_t block = 0, at = column * blocks; block < blocks; ++block, ++at) {
        const float scale = scales[scales.size() > 1 ? at : 0];
        const float offset = (static_cast<float>(shift) - zeros[zeros.size() > 1 ? at : 0]) * scale;
        write_block(format, {scale, format.has_offset ? offset : 0}, &codes[block * format.block],
                    target + at * format.super_bytes());
      }
    }
  });
}

}  // namespace

std::optional<BlockMatrix> in_blocks(const QuantizedMatrix& matrix) {
  constexpr std::int64_t least_depth = 32;
  const std::int64_t columns = matrix.codes.shape(0);
  if (matrix.depth < least_depth || matrix.depth * columns <= small_enough_to_fold) return {};
  const std::int64_t block =
      matrix.block >= matrix.depth ? round_up(matrix.depth, BlockFormat::block_unit) : matrix.block;
  const auto suits = [&](const Array& figures) {
    return figures.size() == 1 || figures.size() == columns * ceil_div(matrix.depth, block);
  };
  const DType codes = matrix.codes.dtype();
  if ((codes != DType::u8 && codes != DType::i8) || block % BlockFormat::block_unit != 0 ||
      !suits(matrix.scale) || (matrix.zero && !suits(*matrix.zero))) {
    return {};
  }

  const std::vector<float> zeros = matrix.zero ? floats_of(*matrix.zero) : std::vector{0.0F};
  const bool has_offset = std::ranges::count(zeros, middle_of(matrix)) != std::ssize(zeros);
  const bool in_halves = matrix.scale.dtype() == DType::f16 && !has_offset;
  const BlockFormat format{matrix.bits > 4 ? 8 : 4, block, in_halves ? DType::f16 : DType::f32,
                           has_offset};
  const auto load = [matrix, format](void* target) {
    write_blocks(matrix, format, static_cast<std::byte*>(target));
  };
  return BlockMatrix(
      deferred_constant({columns, format.column_bytes(matrix.depth)}, DType::u8, load), format,
      matrix.depth);
}

std::optional<BlockMatrix> in_blocks(const Array& codes, const Array& scale, const Array* zero) {
  if (codes.ndim() != 2 || scale.ndim() > 1 || (zero != nullptr && zero->ndim() > 1)) return {};
  const std::int64_t depth = codes.shape(0);
  return in_blocks({transpose(codes), 8, false, depth, depth, scale, copy_of(zero)});
}

}  // namespace shoal::onnx
