// Weights of 2, 4 or 8 bits, packed into bytes and quantised in blocks.

#include <algorithm>

#include "base/dtype.h"
#include "base/error.h"
#include "base/shape.h"
#include "onnx/ops/block_weights.h"
#include "onnx/ops/operators.h"
#include "onnx/ops/quantization.h"

namespace shoal::onnx {
namespace {

struct Packing {
  Packing(Node& node, std::optional<std::int64_t> usual_block)
      : bits(node.integer("bits", 4)),
        block(bounded("block_size", node.integer("block_size", usual_block), 1)) {
    if (bits != 2 && bits != 4 && bits != 8) unsupported("{} bits are not supported", bits);
  }

  /// The first `count` elements along the last axis. A byte has its first in its lowest bits.
  [[nodiscard]] Array unpack(const Array& bytes, std::int64_t count) const {
    if (bytes.dtype() != DType::u8) fail("packed weights must be uint8");
    if (bytes.shape(-1) * 8 / bits < count) {
      fail("{} has fewer than {} elements in a row", to_string(bytes.shape()), count);
    }
    if (bits == 8) return slice(bytes, -1, 0, count);
    // In floats, for which every device has a fast division.
    std::vector<Array> digits;
    const double base = 1 << bits;
    for (int shift = 0; shift < 8; shift += static_cast<int>(bits)) {
      const Array upper = floor(astype(bytes, DType::f32) * (1.0 / (1 << shift)));
      digits.push_back(astype(upper - floor(upper * (1 / base)) * base, DType::u8));
    }
    Shape shape = bytes.shape();
    shape.back() *= 8 / bits;
    return slice(reshape(stack(digits, bytes.ndim()), std::move(shape)), -1, 0, count);
  }

  /// Zero points, which may be packed too, or left out, for scales of this shape.
  [[nodiscard]] Array zero_points(const std::optional<Array>& given, const Shape& shape) const {
    if (!given) return full({}, 1 << (bits - 1));
    if (is_float(given->dtype())) return reshape(*given, shape);
    Shape packed = shape;
    packed.back() = ceil_div(shape.back() * bits, 8);
    return unpack(reshape(*given, std::move(packed)), shape.back());
  }

  std::int64_t bits;
  std::int64_t block;
};

class PackedMatMul {
 public:
  explicit PackedMatMul(Node& node)
      : packing_(node, std::nullopt),
        depth_(bounded("K", node.integer("K"), 1)),
        columns_(bounded("N", node.integer("N"), 1)) {
    if (node.has_input(group_indices)) unsupported("'g_idx' is not supported");
    if (node.flag("weight_prepacked")) unsupported("weight_prepacked is not supported");
    constexpr std::int64_t in_8_bits = 4;
    may_round_ = node.integer("accuracy_level", 0) == in_8_bits;
    if (!node.are_constants({weights, scales, zero_points})) return;
    const Array& bytes = *node.constant_input(weights);
    const Array& scale = *node.constant_input(scales);
    const Array* zero = node.constant_input(zero_points);
    known_ = expanded(bytes, scale, zero);  // for its checks, at least
    const Shape blocks = {columns_, ceil_div(depth_, packing_.block)};
    blocks_ =
        in_blocks({reshape(bytes, {columns_, -1}), static_cast<int>(packing_.bits), true, depth_,
                   packing_.block, scale, packing_.zero_points(copy_of(zero), blocks)});
  }

  Outputs operator()(const Inputs& in) const {
    return {astype(plus(product(in), in.find(bias)), in[rows].dtype())};
  }

 private:
  enum Input : std::uint8_t { rows, weights, scales, zero_points, group_indices, bias };

  [[nodiscard]] Array product(const Inputs& in) const {
    if (blocks_) return blocks_->multiply(in[rows], may_round_);
    return matmul(in[rows],
                  known_ ? *known_ : expanded(in[weights], in[scales], in.find(zero_points)));
  }

  [[nodiscard]] Array expanded(const Array& bytes, const Array& scale, const Array* zero) const {
    return transpose(transient_constant(
        [=, packing = packing_, depth = depth_, columns = columns_, zero = copy_of(zero)] {
          const Shape blocks = {columns, ceil_div(depth, packing.block)};
          const Array whole = packing.unpack(reshape(bytes, {columns, -1}), depth);
          return Granularity(whole.shape(), 1, packing.block)
              .dequantize(whole, at_least_f32(reshape(scale, blocks)),
                          packing.zero_points(zero, blocks));
        }));
  }

  Packing packing_;
  std::int64_t depth_;
  std::int64_t columns_;
  bool may_round_ = false;
  std::optional<BlockMatrix> blocks_;
  std::optional<Array> known_;
};

Kernel build_packed_matmul(Node& node) { return PackedMatMul(node); }

/// Where it can, it picks first, so that the table stays small.
Kernel build_packed_gather(Node& node) {
  const std::int64_t gather_axis = node.integer("gather_axis", 0);
  const std::int64_t block_axis = node.integer("quantize_axis", 1);
  return [=, packing = Packing(node, 128)](const Inputs& in) -> Outputs {
    const int along = axis_of(in[0], gather_axis);
    const int across = axis_of(in[0], block_axis);
    const bool in_bytes = in.value(0).type().bits == 8 && in[0].dtype() == DType::u8;
    if (in_bytes && (along != 0 || across != in[0].ndim() - 1 || across == 0)) {
      unsupported("uint8 data must be gathered along its first axis and quantised along its last");
    }
    if (in[2].ndim() != in[0].ndim()) fail("the scales and the data differ in rank");
    // ONNX Runtime gives zeros for an index that is out of range.
    const std::int64_t length = in[0].shape(along);
    const Array is_inside = logical_and(greater_equal(in[1], -length), less(in[1], length));
    const Array indices = where(is_inside, in[1], 0);
    const auto picked = [&](const Array& x) {
      return along == across ? x : take(x, indices, along);
    };

    Array whole = picked(in[0]);
    const Array scale = picked(in[2]);
    std::optional<Array> zero;
    if (in.find(3) != nullptr) zero = picked(in[3]);
    if (in_bytes) {
      whole = packing.unpack(whole, whole.shape(-1) * 8 / packing.bits);
      zero = packing.zero_points(zero, scale.shape());
    }
    const int axis = across > along ? across + indices.ndim() - 1 : across;
    Array y = Granularity(whole.shape(), axis, packing.block).dequantize(whole, scale, zero);
    if (along == across) y = take(y, indices, along);
    Shape flags = indices.shape();
    flags.resize(y.ndim() - along, 1);
    return {{where(reshape(is_inside, flags), y, 0), in.value(2).type()}};
  };
}

constexpr Operator packed_rows[] = {
    {"com.microsoft.GatherBlockQuantized", build_packed_gather, 3, 4},
    {"com.microsoft.MatMulNBits", build_packed_matmul, 3, 6},
};

}  // namespace

std::span<const Operator> packed_operators() { return packed_rows; }

}  // namespace shoal::onnx
