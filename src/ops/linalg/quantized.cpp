#include "ops/linalg/quantized.h"

#include <algorithm>

#include "graph/compiled.h"
#include "graph/evaluate.h"
#include "graph/precision.h"
#include "graph/tape.h"
#include "ops/common.h"
#include "runtime/parallel.h"

namespace shoal {
namespace {

Array expanded(const Array& blocks, const BlockFormat& format, std::int64_t depth) {
  if (blocks.dtype() != DType::u8 || blocks.ndim() != 2 ||
      blocks.shape(1) != format.column_bytes(depth)) {
    fail("matmul: {} of {} is not columns of {} quantised weights", to_string(blocks.shape()),
         name_of(blocks.dtype()), depth);
  }
  return deferred_constant({blocks.shape(0), depth}, DType::f32, [=](void* weights) {
    const Tensor tensor = evaluated(blocks);
    const std::shared_ptr<Storage> storage = tensor.storage->alias();
    const std::byte* const first = storage->host() + tensor.layout.offset;
    parallel_ranges(blocks.shape(0), 16, [&](std::int64_t from, std::int64_t to) {
      for (std::int64_t column = from; column < to; ++column) {
        dequantize_column(format, first + column * blocks.shape(1), depth,
                          static_cast<float*>(weights) + column * depth);
      }
    });
  });
}

bool is_byte(const Array& x) { return x.dtype() == DType::u8 || x.dtype() == DType::i8; }

/// The kernel copies an image into its padding, which must not be much larger.
bool has_modest_padding(const Array& image, const Window& window) {
  constexpr std::int64_t always_modest = 32;
  for (int axis = 0; axis + 2 < image.ndim(); ++axis) {
    const std::int64_t padding = std::max(window.pad_before[axis], window.pad_after[axis]);
    if (padding > std::max(image.shape(axis + 2), always_modest)) return false;
  }
  return true;
}

bool suits_kernel(const ByteOperands& given, const std::optional<Window>& window) {
  const auto& [a, b, a_zero, b_zero, bias] = given;
  if (!is_byte(a) || !is_byte(b) || a.size() == 0 || b.size() == 0) return false;
  const bool is_plain =
      window ? b.ndim() <= 4 && b.shape(1) == a.shape(1) && has_modest_padding(a, *window)
             : b.ndim() == 2;
  const auto is_by_column = [&](const Array& figures, std::int64_t columns) {
    return figures.ndim() <= 1 && (figures.size() == 1 || figures.size() == columns);
  };
  const std::int64_t columns = b.shape(window ? 0 : -1);
  return is_plain && a_zero.dtype() == a.dtype() && b_zero.dtype() == b.dtype() &&
         is_by_column(a_zero, 1) && is_by_column(b_zero, columns) && is_by_column(bias, columns);
}

}  // namespace

BlockMatrix::BlockMatrix(Array blocks, BlockFormat format, std::int64_t depth)
    : blocks_(std::move(blocks)),
      format_(format),
      depth_(depth),
      expanded_(expanded(blocks_, format, depth)) {}

Array BlockMatrix::multiply(const Array& rows, bool may_round) const {
  const bool is_single = is_float(rows.dtype()) && !is_double(rows.dtype());
  // The plain product has a gradient, and the errors.
  if (Tape::current() != nullptr || !is_single || rows.ndim() == 0 || rows.shape(-1) != depth_) {
    return matmul(rows, transpose(expanded_));
  }
  const auto product = [kind = primitive::MatMul{work::Product::Blocks{format_, may_round}}](
                           const Array& x, const Array& blocks) {
    Shape shape = x.shape();
    shape.back() = blocks.shape(0);
    return Node::make(kind, DType::f32, std::move(shape), {x, blocks});
  };
  Array whole = product(astype(rows, DType::f32), blocks_);
  const std::optional<Pieces> cut = pieces_of(blocks_, portable_capabilities);
  if (!cut || cut->axis != 0) return whole;
  return with_composition(
      whole, in_pieces(blocks_, [product](const Arrays& in, Pieces pieces) {
        Arrays results;
        for (std::int64_t first = 0; first < in[1].shape(0); first += pieces.length) {
          results.push_back(product(in[0], slice(in[1], 0, first, first + pieces.length)));
        }
        return concatenate(results, -1);
      }));
}

Array byte_product(const ByteOperands& operands, const std::optional<Window>& window,
                   const std::function<Array(const ByteOperands&)>& composed) {
  const auto in_f32 = [composed](const ByteOperands& given) {
    const PrecisionScope scope(Precision::f32);  // these sums are far past the range of f16
    return composed(given);
  };
  Array plain = in_f32(operands);  // for its checks, its type and its shape
  if (Tape::current() != nullptr || !suits_kernel(operands, window)) return plain;
  // Sums that are meant as floats must not wrap.
  constexpr std::int64_t longest_in_i32 = 1 << 15;
  const std::int64_t depth = operands.b.size() / operands.b.shape(window ? 0 : 1);
  if (plain.dtype() != DType::i32 && depth > longest_in_i32) return plain;

  const auto wide = [](const Array& x) { return astype(x, DType::i32); };
  Arrays inputs{operands.a, operands.b, wide(operands.a_zero), wide(operands.b_zero),
                operands.bias};
  const Primitive product =
      window ? Primitive(primitive::Conv{*window, 1, false}) : primitive::MatMul{};
  return with_composition(
      Node::make(product, plain.dtype(), plain.shape(), std::move(inputs)),
      {&Capabilities::byte_kernels, [in_f32](const Arrays& in, const Capabilities&) {
         return in_f32({in[0], in[1], in[2], in[3], in[4]});
       }});
}

}  // namespace shoal
